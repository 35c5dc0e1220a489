"use strict";

/** Show the page that the address names, as in "#lesson?step=3". */
(() => {
  const PAGES = new Map([
    ["lesson", Lesson],
    ["challenge", Challenge],
    ["sandbox", Sandbox],
  ]);
  const main = document.querySelector("main"),
    theme = document.querySelector("#theme");
  let page;

  function show() {
    const [asked, ...query] = location.hash.slice(1).split("?");
    const name = PAGES.has(asked) ? asked : "lesson";
    page = PAGES.get(name).open(new URLSearchParams(query.join("?")));
    main.replaceChildren();
    fill(main, page.content);
    document.title = `${page.title} · Logic bug or noise?`;
    for (const link of document.querySelectorAll("header nav a")) {
      link.setAttribute("aria-current", link.hash === `#${name}` ? "page" : "false");
    }
  }

  function setDark(dark) {
    document.documentElement.style.colorScheme = dark ? "dark" : "light";
    theme.setAttribute("aria-pressed", dark);
  }

  addEventListener("hashchange", () => {
    show();
    main.querySelector("h1").focus({ preventScroll: true });
    scrollTo(0, 0);
  });
  addEventListener("keydown", (event) => page.shortcut?.(event));

  const system = matchMedia("(prefers-color-scheme: dark)");
  system.addEventListener("change", () => setDark(system.matches));
  theme.addEventListener("click", () => setDark(theme.getAttribute("aria-pressed") !== "true"));
  setDark(system.matches);
  show();
})();
