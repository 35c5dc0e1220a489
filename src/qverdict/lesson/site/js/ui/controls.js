"use strict";

/** Form controls, all of them native elements, which bring their own keyboard handling. */
const Controls = (() => {
  let made = 0;
  const newId = () => `control-${++made}`;

  /** A slider over a list of values. */
  function slider({ label, values, value, format = String }, changed) {
    const id = newId(),
      shown = html("span.value", { "aria-hidden": true });
    const input = html("input", { id, type: "range", min: 0, max: values.length - 1 });
    const show = () => {
      shown.textContent = format(values[input.value]);
      input.setAttribute("aria-valuetext", shown.textContent);
    };
    input.value = values.indexOf(value);
    input.addEventListener("input", () => {
      show();
      changed(values[input.value]);
    });
    show();
    return html("div.slider", {}, html("label", { for: id }, label), shown, input);
  }

  /** A row of radio buttons. `format` gives each value's label. */
  function choice({ label, values, value, format = String }, changed) {
    const name = newId();
    const option = (one) =>
      html(
        "label",
        {},
        html("input", {
          type: "radio",
          name,
          checked: one === value ? "" : undefined,
          "data-key": `${label} ${one}`,
          onchange: () => changed(one),
        }),
        html("span", {}, format(one)),
      );
    return html(
      "fieldset.choice",
      {},
      html("legend", {}, label),
      html("div.options", {}, values.map(option)),
    );
  }

  /** A text box. `changed` may throw an `InputError`, which is shown under it. */
  function field({ label, value }, changed) {
    const id = newId(),
      problem = html("span.problem", { id: newId(), "aria-live": "polite" });
    const input = html("input", {
      id,
      value,
      type: "text",
      maxlength: 32,
      autocomplete: "off",
      spellcheck: false,
      "aria-describedby": problem.id,
      "data-key": label,
    });
    input.addEventListener("input", () => {
      try {
        changed(input.value);
        problem.textContent = "";
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        problem.textContent = error.message;
      }
      input.setAttribute("aria-invalid", Boolean(problem.textContent));
    });
    return html("div.field", {}, html("label", { for: id }, label), input, problem);
  }

  /** A button. One that is off keeps its focus, which a disabled one would drop. */
  function button(label, pressed, { look = "", off = false, name } = {}) {
    return html(
      `button.button.${look}`,
      {
        type: "button",
        "aria-disabled": off || undefined,
        "aria-label": name,
        "data-key": name ?? label,
        onclick: () => off || pressed(),
      },
      label,
    );
  }

  return { slider, choice, field, button };
})();
