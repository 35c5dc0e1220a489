"use strict";

/** Steps 7 and 8: the noisy view, and both views together. */
const NoiseSteps = (() => {
  const noisyView = {
    name: "The noisy view",
    title: "Score each circuit against its own ideal",
    text: [
      "Two CX gates in a row cancel, so the ideal view finds nothing. A machine still runs both, " +
        "and pays for both.",
      "Switch the noise back on, and ask how close each circuit stays to its own noise-free " +
        "state. That closeness is the fidelity F, and the error is −ln F. An edit may raise the " +
        "error by a quarter.",
    ],
    task:
      "Add pairs until the test on shots fails, long after the error has doubled. Then plant " +
      "the bug: does the error move?",
    moral: "The noisy view measures noise and nothing else, so it cannot take a bug for noise.",
    controls: {
      pairs: { label: "Pairs of CX that cancel", values: [0, 1, 2, 3, 4, 6, 8, 12], value: 1 },
      bug: { label: "Plant a logic bug", values: ["No", "Yes"], value: "No", choice: true },
    },
    show({ pairs, bug }) {
      const edited = `h0 ${bug === "Yes" ? "z0" : ""} cx01 cx12 ${"cx01 cx01 ".repeat(pairs)}`;
      const result = Judge.compare(Circuits.pair(3, "h0 cx01 cx12", edited));
      return {
        result,
        reading: Views.verdict(result, { brief: true }),
        figures: [
          Diagram.both(result),
          html("div.halves", {}, Views.errorMeter(result), Views.noisyBars(result)),
        ],
      };
    },
  };

  const GOLDEN = "z2 h0 cx01 cx02 s0 h1";
  const EDITS = {
    "No edit": GOLDEN,
    "Add H H": "z2 h0 cx01 cx02 h2 h2 s0 h1",
    "S as T T": "z2 h0 cx01 cx02 t0 t0 h1",
    "Reorder the CXs": "z2 h0 cx02 cx01 s0 h1",
    "Move S past the CXs": "z2 h0 s0 cx01 cx02 h1",
    "Move H past the CXs": "z2 h0 h1 cx01 cx02 s0",
    "Drop the first Z": "h0 cx01 cx02 s0 h1",
    "Route a CX by swaps": "z2 h0 cx01 swap12 cx01 swap12 s0 h1",
  };

  const refactors = {
    name: "Safe refactors",
    title: "Two views, four verdicts",
    text: [
      "Now an edit can be judged by what it does, however it looks. If the state changed, it is a " +
        "logic bug. If only the error rose too far, it is a noise regression.",
      "If neither, the refactor is safe, and that is a proof: no shots were involved.",
    ],
    task:
      "Guess each verdict before you choose the edit. One is a bug, one is costly, and one is " +
      "safe only because the qubits start in zero.",
    moral: "Ask two questions, one at a time: is it the same, and is it noisier?",
    controls: {
      edit: { label: "Edit", values: Object.keys(EDITS), value: "Add H H", choice: true },
    },
    show({ edit }) {
      const result = Judge.compare(Circuits.pair(3, GOLDEN, EDITS[edit]));
      return {
        result,
        reading: Views.verdict(result),
        figures: [
          Diagram.both(result),
          html("div.halves", {}, Views.distanceMeter(result), Views.errorMeter(result)),
        ],
      };
    },
  };

  return { steps: [noisyView, refactors] };
})();
