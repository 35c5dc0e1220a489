"use strict";

/** Charts. Series differ in pattern or shape as well as colour, and each chart has a text form. */
const Charts = (() => {
  const RARE = 0.002;
  const bits = (outcome, size) => outcome.toString(2).padStart(Math.log2(size), "0");
  const length = (share) => `${100 * Math.min(1, Math.max(0, share))}%`;
  const figure = (title, ...parts) =>
    html("figure.chart", {}, html("figcaption", {}, title), parts);

  /** Two distributions side by side. Of more than eight outcomes, the rare are left out. */
  function bars(title, series, leastTop = 0) {
    const names = Object.keys(series),
      [a, b] = Object.values(series);
    const shown = [...a.keys()].filter((k) => a.length <= 8 || Math.max(a[k], b[k]) >= RARE);
    const top = Math.min(1, Math.max(leastTop, Math.ceil(5 * Math.max(...a, ...b) + 0.1) / 5));
    const rounded = (p) => `${Number((100 * p).toFixed(1))}%`;
    const told = (k) =>
      `${bits(k, a.length)}: ${names[0]} ${rounded(a[k])}, ${names[1]} ${rounded(b[k])}`;
    const column = (k) =>
      html(
        "div.column",
        { title: told(k) },
        html(
          "div.pair",
          {},
          html("span.first", { style: { height: length(a[k] / top) } }),
          html("span.second", { style: { height: length(b[k] / top) } }),
        ),
        html("span.outcome", {}, bits(k, a.length)),
      );
    return figure(
      title,
      html(
        `div.bars.${shown.length > 8 ? "crowded" : ""}`,
        { role: "img", "aria-label": shown.map(told).join("; ") },
        html(
          "div.scale",
          {},
          [top, top / 2, 0].map((p) => html("span", {}, rounded(p))),
        ),
        shown.map(column),
      ),
      html(
        "p.key",
        {},
        ["first", "second"].map((look, k) =>
          html("span", {}, html(`span.swatch.${look}`), ` ${names[k]}`),
        ),
        shown.length < a.length && html("span", {}, `The rest are under ${rounded(RARE)} each`),
      ),
    );
  }

  /** Horizontal bars {name, value, look}, crossed by a limit. `place` maps a value to 0..1. */
  function meter(title, rows, { limit, limitName, place, ticks }) {
    const line = () => html("span.limit", { style: { left: length(place(limit)) } });
    return figure(
      title,
      html(
        "div.meter",
        {},
        rows.map(({ name, value, look }) => [
          html("span.named", {}, name),
          html(
            "span.track",
            {},
            html(`span.${look}`, { style: { width: length(place(value)) } }),
            line(),
          ),
          html("b", {}, Words.number(value)),
        ]),
        ticks &&
          html(
            "span.ticks",
            { "aria-hidden": true },
            ticks.map((tick) =>
              html("span", { style: { left: length(place(tick)) } }, Words.number(tick)),
            ),
          ),
      ),
      html("p.key", {}, html("span", {}, html("span.swatch.dashed"), ` ${limitName}`)),
    );
  }

  /**
   * Dots over a row of labelled columns {label, values, current}, with a level line.
   * A value above a `limit` is drawn as a cross.
   */
  function dots(title, columns, { top, axis, level, levelName, limit = Infinity, told }) {
    const y = (value) => 150 - 140 * Math.min(1, value / top);
    const step = 310 / columns.length;
    const mark = (x, value) =>
      value > limit
        ? svg("path.over", { d: `M${x - 3} ${y(value) - 3}l6 6m0-6l-6 6` })
        : svg("circle", { cx: x, cy: y(value), r: 2.6 });
    const across = (look, value) =>
      svg(`line.${look}`, { x1: 44, x2: 354, y1: y(value), y2: y(value) });
    const column = ({ label, values, current }, k) =>
      svg(
        `g.${current ? "current" : ""}`,
        {},
        svg("rect", { x: 44 + step * k + 2, y: 4, width: step - 4, height: 168, rx: 6 }),
        values.map((value, run) =>
          mark(44 + step * (k + 0.2 + (0.6 * run) / values.length), value),
        ),
        svg("text", { x: 44 + step * (k + 0.5), y: 167, "text-anchor": "middle" }, label),
      );
    return figure(
      title,
      svg(
        "svg.dots",
        { viewBox: "0 0 360 192", role: "img", "aria-label": told },
        [0, top / 2, top].map((value) => [
          across("grid", value),
          svg("text", { x: 38, y: y(value) + 4, "text-anchor": "end" }, Words.number(value)),
        ]),
        columns.map(column),
        levelName && across("level", level),
        svg("text", { x: 199, y: 187, "text-anchor": "middle" }, axis),
      ),
      levelName &&
        html(
          "p.key",
          {},
          html("span", {}, html("span.swatch.dashed.flat"), ` ${levelName}`),
          limit < Infinity && [html("span", {}, "● passes"), html("span", {}, "✕ fails")],
        ),
    );
  }

  /** Each amplitude as a clock hand: its length is the size, and its direction the phase. */
  function dials(title, series) {
    const dial = (state, k) => {
      const re = state[2 * k],
        im = state[2 * k + 1];
      const degrees = (Math.round((Math.atan2(im, re) * 180) / Math.PI) + 360) % 360;
      return html(
        "div",
        {},
        svg(
          "svg.dial",
          { viewBox: "-22 -22 44 44", "aria-hidden": true },
          svg("circle", { r: 20 }),
          svg("line", { x2: 20 * re, y2: -20 * im }),
          svg("circle.tip", { cx: 20 * re, cy: -20 * im, r: 2.5 }),
        ),
        `${bits(k, state.length / 2)} at ${degrees}°`,
      );
    };
    return figure(
      title,
      Object.entries(series).map(([name, state]) =>
        html(
          "div.dials",
          {},
          html("span", {}, name),
          States.chances(state).map((chance, k) => chance > 1e-9 && dial(state, k)),
        ),
      ),
    );
  }

  return { figure, bars, meter, dots, dials };
})();
