"use strict";

/** Making elements. A string always becomes a text node: nothing on this page parses markup. */
const { html, svg, fill } = (() => {
  const present = (children) => children.flat(Infinity).filter(Boolean);

  const maker =
    (namespace) =>
    (selector, attributes = {}, ...children) => {
      const [tag, ...classes] = selector.split(".");
      const element = document.createElementNS(namespace, tag);
      if (classes.length) element.classList.add(...classes.filter(Boolean));
      for (const [name, value] of Object.entries(attributes)) {
        if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
        else if (name === "style") Object.assign(element.style, value);
        else if (value !== undefined) element.setAttribute(name, value);
      }
      element.append(...present(children));
      return element;
    };

  /** Replace an element's content. Focus and scrolling carry over to the same `data-key`. */
  function fill(element, ...children) {
    const keyed = () => [...element.querySelectorAll("[data-key]")];
    const old = new Map(
      keyed().map((node) => [
        node.dataset.key,
        { left: node.scrollLeft, focused: node === document.activeElement },
      ]),
    );
    element.replaceChildren(...present(children));
    for (const node of keyed()) {
      const was = old.get(node.dataset.key);
      if (was?.left) node.scrollLeft = was.left;
      if (was?.focused) node.focus({ preventScroll: true });
    }
  }

  return {
    html: maker("http://www.w3.org/1999/xhtml"),
    svg: maker("http://www.w3.org/2000/svg"),
    fill,
  };
})();
