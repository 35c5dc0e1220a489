"use strict";

/** Taking a sandbox elsewhere: as a link, or as OpenQASM with the command that checks it. */
const Export = (() => {
  function command(settings) {
    const flags = Link.altered(settings).map(
      (name) => `${Link.SETTINGS[name].flag} ${settings[name]}`,
    );
    return ["qverdict compare golden.qasm edited.qasm", ...flags].join(" ");
  }

  /** Text with a button that copies it, or selects it where the clipboard is out of reach. */
  function copyable(name, text, ...more) {
    const block = html("pre", { role: "group", "aria-label": name, tabindex: 0 }, text);
    const said = html("span.hint", { role: "status" });
    const copy = async () => {
      try {
        await navigator.clipboard.writeText(text);
        said.textContent = "Copied.";
      } catch {
        getSelection().selectAllChildren(block);
        said.textContent = "Selected: copy it with your keyboard.";
      }
    };
    return html(
      "div.copyable",
      {},
      html(
        "div.row.tight",
        {},
        html("b.label", {}, name),
        said,
        Controls.button("Copy", copy, { name: `Copy ${name}`, look: "small" }),
        more,
      ),
      block,
    );
  }

  function file(name, text) {
    const href = `data:application/octet-stream,${encodeURIComponent(text)}`;
    return copyable(
      name,
      text,
      html(
        "a.button.small",
        { href, download: name, "aria-label": `Download ${name}` },
        "Download",
      ),
    );
  }

  function panel(state) {
    const { width, golden, edited } = state.pair;
    return html(
      "section.card",
      {},
      html("h2", {}, "Check it for real"),
      html(
        "p",
        {},
        "Save both files and run the command. The real tool also takes far larger " +
          "circuits, with measurements and control flow inside.",
      ),
      html(
        "div.halves",
        {},
        file("golden.qasm", Circuits.qasm(width, golden)),
        file("edited.qasm", Circuits.qasm(width, edited)),
      ),
      copyable("Command", command(state.settings)),
      html("h2", {}, "Share it"),
      location.protocol === "file:" &&
        html(
          "p",
          {},
          "This page is a file on your computer. Others can put the part from # onward after their " +
            "own copy's address, or you can host the page with ",
          html("code", {}, "qverdict learn --export DIR"),
          ".",
        ),
      copyable("Link", new URL(Link.write(state), location.href).href),
    );
  }

  return { panel };
})();
