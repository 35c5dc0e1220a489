"use strict";

/**
 * Exact, noise-free simulation. A state holds each amplitude's real and imaginary part in turn;
 * qubit 0 is the lowest bit of an index and the rightmost character of a string.
 */
const States = (() => {
  const INTO_Z = { Z: [], X: ["h"], Y: ["sdg", "h"] };

  /** Apply a one-qubit matrix in place, where every bit of `controls` is set. */
  function apply(state, [ar, ai, br, bi, cr, ci, dr, di], target, controls) {
    const bit = 1 << target;
    for (let index = 0; index < state.length / 2; index++) {
      if (index & bit || (index & controls) !== controls) continue;
      const i = 2 * index,
        j = 2 * (index | bit);
      const ur = state[i],
        ui = state[i + 1],
        vr = state[j],
        vi = state[j + 1];
      state[i] = ar * ur - ai * ui + br * vr - bi * vi;
      state[i + 1] = ar * ui + ai * ur + br * vi + bi * vr;
      state[j] = cr * ur - ci * ui + dr * vr - di * vi;
      state[j + 1] = cr * ui + ci * ur + dr * vi + di * vr;
    }
  }

  /** Return a lowered gate as the arguments that `apply` takes. */
  const action = ({ name, qubits, angle }) => [
    Gates.table.get(name).matrix(angle),
    qubits.at(-1),
    name === "cx" ? 1 << qubits[0] : 0,
  ];

  function evolved(state, gates) {
    const result = state.slice();
    for (const gate of Gates.lower(gates)) apply(result, ...action(gate));
    return result;
  }

  function run(width, gates, input = 0) {
    const state = new Float64Array(2 << width);
    state[2 * input] = 1;
    return evolved(state, gates);
  }

  /** Return <a|b>. */
  function overlap(a, b) {
    let re = 0,
      im = 0;
    for (let i = 0; i < a.length; i += 2) {
      re += a[i] * b[i] + a[i + 1] * b[i + 1];
      im += a[i] * b[i + 1] - a[i + 1] * b[i];
    }
    return [re, im];
  }

  /** Return the length of b - factor * a. */
  const residual = (a, b, [re, im]) =>
    Math.hypot(
      ...b.map((value, i) => value - re * a[i] + (i % 2 ? -im * a[i - 1] : im * a[i + 1])),
    );

  // sqrt(1 - |<a|b>|^2) would round to nothing below 1e-8.
  const traceDistance = (a, b) => Math.min(1, residual(a, b, overlap(a, b)));

  const onEachQubit = (letters, names) =>
    [...letters]
      .reverse()
      .flatMap((letter, q) => names(letter).map((name) => ({ name, qubits: [q] })));

  /** Return each outcome's chance. A basis such as "XZ" has one letter for each qubit. */
  function chances(state, basis = "") {
    const turned = evolved(
      state,
      onEachQubit(basis, (letter) => INTO_Z[letter]),
    );
    return Array.from(
      { length: state.length / 2 },
      (_, k) => turned[2 * k] ** 2 + turned[2 * k + 1] ** 2,
    );
  }

  function expectation(state, paulis) {
    const gates = onEachQubit(paulis, (letter) => (letter === "I" ? [] : [letter.toLowerCase()]));
    return overlap(state, evolved(state, gates))[0];
  }

  /** Return the Pauli string whose average tells two states apart best. */
  function witness(width, a, b) {
    let best = { gap: 0 };
    for (let code = 1; code < 4 ** width; code++) {
      const paulis = code
        .toString(4)
        .padStart(width, "0")
        .replace(/./g, (d) => "IZXY"[d]);
      const golden = expectation(a, paulis),
        edited = expectation(b, paulis);
      const gap = Math.abs(golden - edited);
      if (gap > best.gap * (1 + 1e-6)) best = { paulis, golden, edited, gap };
    }
    return best;
  }

  /** For circuits that agree from all zeros, return a lower bound on half the diamond norm. */
  function otherInputsDistance({ width, golden, edited }) {
    const phase = overlap(run(width, golden), run(width, edited));
    const gaps = Array.from({ length: 1 << width }, (_, input) =>
      residual(run(width, golden, input), run(width, edited, input), phase),
    );
    return Math.max(...gaps) / 2;
  }

  return { apply, action, run, overlap, traceDistance, chances, witness, otherInputsDistance };
})();
