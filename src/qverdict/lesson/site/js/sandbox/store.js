"use strict";

/**
 * The sandbox's state and its history. A state {pair, settings, side, at} is never changed in
 * place; `side` names the circuit being edited, and `at` its selected gate, or -1.
 */
const Store = (() => {
  const past = [],
    future = [];
  let now = { pair: Presets.get("Stray Z"), settings: Judge.DEFAULTS, side: "edited", at: -1 };
  let typingIn = null;

  /** Keystrokes in one text `box` are undone together. A new selection alone is no step. */
  function change(changes, box = null) {
    const next = { ...now, ...changes };
    const altered = Link.write(next) !== Link.write(now);
    if (altered) {
      if (!box || box !== typingIn) past.push(now);
      future.length = 0;
    }
    if (altered || !box) typingIn = box;
    now = next;
  }

  const travel = (from, to) => () => {
    if (!from.length) return;
    to.push(now);
    now = from.pop();
    typingIn = null;
  };

  return {
    now: () => now,
    change,
    undo: travel(past, future),
    redo: travel(future, past),
    canUndo: () => past.length > 0,
    canRedo: () => future.length > 0,
  };
})();
