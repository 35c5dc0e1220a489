"use strict";

/**
 * The lesson. A step has its words, its `controls` by name, and `show`, which takes their values
 * and returns a `reading`, `figures` and perhaps the `result` of a comparison. A `random` step is
 * also given a seed, which a button changes. The values last as long as the visit to the step.
 */
const Lesson = (() => {
  const STEPS = [...CountSteps.steps, ...LogicSteps.steps, ...NoiseSteps.steps];
  const address = (number) => `#lesson?step=${number}`;
  let current = 1;

  const rail = () =>
    html(
      "nav.rail",
      { "aria-label": "Steps" },
      html(
        "ol",
        {},
        STEPS.map(({ name }, k) =>
          html(
            "li",
            {},
            html(
              "a",
              {
                href: address(k + 1),
                "aria-current": k + 1 === current ? "step" : undefined,
              },
              html("b", {}, String(k + 1)),
              " ",
              html("span", {}, name),
            ),
          ),
        ),
      ),
    );

  function stage(step) {
    const values = { seed: 1 };
    const reading = html("div.reading", { role: "status" }),
      figures = html("div.figures");
    const redraw = (changes) => {
      const { result, ...shown } = step.show(Object.assign(values, changes));
      const told = typeof shown.reading === "string";
      fill(reading, told ? html("p.plain", {}, shown.reading) : shown.reading);
      fill(
        figures,
        shown.figures,
        result &&
          html("a.more", { href: Link.write(result) }, "Open these circuits in the sandbox"),
      );
    };
    const controls = Object.entries(step.controls).map(([name, control]) => {
      values[name] = control.value;
      const make = control.choice ? Controls.choice : Controls.slider;
      return make(control, (value) => redraw({ [name]: value }));
    });
    const again =
      step.random && Controls.button("Run again", () => redraw({ seed: values.seed + 1 }));
    redraw({});
    return html("div.card.stage", {}, html("div.controls", {}, controls, again), reading, figures);
  }

  const onward = () =>
    html(
      "nav.onward",
      { "aria-label": "Previous and next" },
      current > 1 && html("a.button", { href: address(current - 1) }, "Back"),
      current < STEPS.length
        ? html("a.button.primary", { href: address(current + 1) }, `Next: ${STEPS[current].name}`)
        : html("a.button.primary", { href: "#challenge" }, "Take the challenge"),
    );

  /** The arrow keys turn the page, as in a slide show, unless something else has a use for them. */
  function shortcut(event) {
    const next = current + { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const taken = event.altKey || event.ctrlKey || event.metaKey || event.target.closest(".stage");
    if (STEPS[next - 1] && !taken) location.hash = address(next);
  }

  function open(query) {
    if (STEPS[query.get("step") - 1]) current = Number(query.get("step"));
    const step = STEPS[current - 1];
    return {
      title: step.name,
      shortcut,
      content: [
        rail(),
        html(
          "div.step",
          {},
          html(
            "div.story",
            {},
            html("p.eyebrow", {}, `Step ${current} of ${STEPS.length} · ${step.name}`),
            html("h1", { tabindex: -1 }, step.title),
            step.text.map((paragraph) => html("p", {}, paragraph)),
            html("p.task", {}, html("b", {}, "Try it. "), step.task),
          ),
          stage(step),
          html("div.ending", {}, html("p.moral", {}, step.moral), onward()),
        ),
      ],
    };
  }

  return { open };
})();
