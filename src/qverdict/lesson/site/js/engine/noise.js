"use strict";

/** The local noise model of docs/noise.md, by density matrix. */
const Noise = (() => {
  const ROUNDING = 1e-11;

  /** With chance p, replace the qubits by the maximally mixed state. */
  function depolarize(rho, width, qubits, p) {
    const mask = qubits.reduce((bits, q) => bits | (1 << q), 0);
    const twice = (bits) => bits | (bits << width);
    const diagonal = [];
    for (let bits = 0; bits <= mask; bits++) if (!(bits & ~mask)) diagonal.push(2 * twice(bits));
    const before = rho.slice(),
      touched = twice(mask);
    for (let i = 0; i < rho.length; i++) rho[i] *= 1 - p;
    for (let i = 0; i < rho.length; i++) {
      if ((i >> 1) & touched) continue;
      const trace = diagonal.reduce((sum, offset) => sum + before[i + offset], 0);
      for (const offset of diagonal) rho[i + offset] += (p * trace) / diagonal.length;
    }
  }

  /** Return the matrix as a state of twice the width: the row is the low half of an index. */
  function density(width, gates, { p1, p2 }) {
    const rho = States.run(2 * width, []);
    for (const gate of Gates.lower(gates)) {
      const [matrix, target, controls] = States.action(gate);
      States.apply(rho, matrix, target, controls);
      States.apply(
        rho,
        matrix.map((v, i) => (i % 2 ? -v : v)),
        target + width,
        controls << width,
      );
      const p = controls ? p2 : 1 - (1 - p1) ** Gates.table.get(gate.name).pulses;
      if (p) depolarize(rho, width, gate.qubits, p);
    }
    return rho;
  }

  /** Return -ln of the circuit's fidelity with its own ideal, every qubit being measured. */
  function error(width, gates, model) {
    const ideal = density(width, gates, { p1: 0, p2: 0 });
    const [fidelity] = States.overlap(ideal, density(width, gates, model));
    const fromGates = -Math.log(Math.max(fidelity, 1e-15));
    return (fromGates > ROUNDING ? fromGates : 0) - width * Math.log1p(-model.readout);
  }

  /** Return the chance of reading each outcome. */
  function chances(width, gates, model) {
    const rho = density(width, gates, model);
    let table = Array.from({ length: 1 << width }, (_, k) => rho[2 * (k | (k << width))]);
    for (let q = 0; q < width; q++) {
      table = table.map((p, k, all) => (1 - model.readout) * p + model.readout * all[k ^ (1 << q)]);
    }
    return table;
  }

  return { error, chances };
})();
