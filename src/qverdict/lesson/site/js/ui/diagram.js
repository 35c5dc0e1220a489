"use strict";

/** Circuit diagrams. */
const Diagram = (() => {
  const SIGNS = { "+": "added", "−": "removed", "≠": "changed", "!": "guilty" };
  const SYMBOLS = {
    cx: ["dot", "plus"],
    cz: ["dot", "dot"],
    cp: ["dot", "box"],
    swap: ["cross", "cross"],
    ccx: ["dot", "dot", "plus"],
  };

  function symbol(gate, place, top) {
    const shape = SYMBOLS[gate.name]?.[place] ?? "box";
    const { label } = Gates.table.get(gate.name === "cp" ? "p" : gate.name);
    const angle = "angle" in gate && html("small", {}, Words.angle(gate.angle));
    const style = { gridRow: gate.qubits[place] - top + 1 };
    return html(`span.${shape}`, { style }, shape === "box" && [label, angle]);
  }

  /** Draw items {gate, name, mark, tag, pressed, pick}; one with `pick` is a button. */
  function draw(title, width, items) {
    const reached = Array(width).fill(1);
    const gates = items.map(
      ({ gate, name = Words.gate(gate), mark = "", tag, pressed, pick }, k) => {
        const top = Math.min(...gate.qubits),
          end = Math.max(...gate.qubits) + 1;
        const column = Math.max(...reached.slice(top, end)) + 1;
        reached.fill(column, top, end);
        const role = pick
          ? { type: "button", "aria-pressed": pressed, "data-key": `${title} ${k}`, onclick: pick }
          : { role: "img" };
        return html(
          `${pick ? "button" : "span"}.gate.${mark}`,
          {
            ...role,
            title: name,
            "aria-label": name,
            style: { gridColumn: column, gridRow: `${top + 1} / ${end + 1}` },
          },
          gate.qubits.map((_, place) => symbol(gate, place, top)),
          tag && html("span.tag", {}, tag),
        );
      },
    );
    const wires = reached.map((_, q) => [
      html("span.qubit", { "aria-hidden": true, style: { gridRow: q + 1 } }, `q${q}`),
      html("span.wire", { style: { gridRow: q + 1 } }),
    ]);
    const gridTemplateColumns = `repeat(${Math.max(...reached)}, max-content) minmax(.75rem, 1fr)`;
    return html(
      "figure.diagram",
      {},
      html("figcaption", {}, title),
      html(
        "div.scroll",
        { role: "group", "aria-label": title, tabindex: 0, "data-key": title },
        html("div.circuit", { style: { gridTemplateColumns } }, wires, gates),
      ),
    );
  }

  const plain = (title, width, gates) =>
    draw(
      title,
      width,
      gates.map((gate) => ({ gate })),
    );

  /** Return a row of the diff as an item. A sign, and not only a colour, says what befell it. */
  function item(row, guilty) {
    const gate = row.after ?? row.before;
    if (!row.changed) return { gate };
    const sign = row.after ? (row.before ? "≠" : "+") : "−";
    return {
      gate,
      name: `${Words.edit(row)}${guilty ? ", guilty" : ""}`,
      mark: `edit.${row.after ? "" : "removed"}.${guilty ? "guilty" : ""}`,
      tag: guilty ? `${sign}!` : sign,
    };
  }

  /** Draw the golden's items beside the edited circuit's, with a key to the signs in use. */
  function sideBySide(width, golden, edited) {
    const used = [...golden, ...edited].map(({ tag }) => tag).join("");
    return html(
      "div.diagrams",
      {},
      draw("Golden circuit", width, golden),
      draw("Edited circuit", width, edited),
      html(
        "p.key",
        {},
        Object.entries(SIGNS).map(
          ([sign, meaning]) =>
            used.includes(sign) &&
            html("span", {}, html(`b.tag.${meaning}`, {}, sign), ` ${meaning}`),
        ),
      ),
    );
  }

  /** Draw a comparison. A removed gate stays in the edited circuit, as a ghost. */
  function both({ pair, rows, guilty }, itemOf = (row) => item(row, guilty.includes(row))) {
    return sideBySide(
      pair.width,
      pair.golden.map((gate) => ({ gate })),
      rows.map(itemOf),
    );
  }

  /** Scroll a diagram sideways to one of its gates, without moving the page. */
  function reveal(gate) {
    if (!gate) return;
    const frame = gate.closest(".scroll");
    const inner = gate.getBoundingClientRect(),
      outer = frame.getBoundingClientRect();
    frame.scrollLeft +=
      Math.max(0, inner.right + 16 - outer.right) + Math.min(0, inner.left - 16 - outer.left);
  }

  return { plain, item, sideBySide, both, reveal };
})();
