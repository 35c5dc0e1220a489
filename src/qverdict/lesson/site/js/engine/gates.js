"use strict";

/** The gate table, and what each gate costs. It mirrors noise/recipes.py. */
const Gates = (() => {
  const { PI, SQRT1_2: R, cos, sin } = Math;

  // A matrix is its four entries row by row, each as a real and an imaginary part.
  const phase = (a) => [1, 0, 0, 0, 0, 0, cos(a), sin(a)];
  const rx = (a) => [cos(a / 2), 0, 0, -sin(a / 2), 0, -sin(a / 2), cos(a / 2), 0];
  const ry = (a) => [cos(a / 2), 0, -sin(a / 2), 0, sin(a / 2), 0, cos(a / 2), 0];
  const rz = (a) => [cos(a / 2), -sin(a / 2), 0, 0, 0, 0, cos(a / 2), sin(a / 2)];
  const X = [0, 0, 1, 0, 1, 0, 0, 0];

  const fixed = (label, pulses, entries) => ({
    label,
    pulses,
    roles: ["Qubit"],
    matrix: () => entries,
  });
  const turning = (label, pulses, matrix) => ({
    label,
    pulses,
    roles: ["Qubit"],
    matrix,
    angled: true,
  });
  const pair = ["Control", "Target"];

  /**
   * `pulses` counts the noisy sx and x in a one-qubit gate. A `recipe` lowers a wider gate to
   * those and cx, as [name, positions among its qubits, share of its angle].
   */
  const table = new Map(
    Object.entries({
      h: fixed("H", 1, [R, 0, R, 0, R, 0, -R, 0]),
      x: fixed("X", 1, X),
      y: fixed("Y", 1, [0, 0, 0, -1, 0, 1, 0, 0]),
      z: fixed("Z", 0, phase(PI)),
      s: fixed("S", 0, phase(PI / 2)),
      sdg: fixed("S†", 0, phase(-PI / 2)),
      t: fixed("T", 0, phase(PI / 4)),
      tdg: fixed("T†", 0, phase(-PI / 4)),
      sx: fixed("√X", 1, [0.5, 0.5, 0.5, -0.5, 0.5, -0.5, 0.5, 0.5]),
      rx: turning("Rx", 2, rx),
      ry: turning("Ry", 2, ry),
      rz: turning("Rz", 0, rz),
      p: turning("P", 0, phase),
      cx: { label: "CX", roles: pair, matrix: () => X },
      cz: {
        label: "CZ",
        roles: pair,
        recipe: [
          ["h", "1"],
          ["cx", "01"],
          ["h", "1"],
        ],
      },
      cp: {
        label: "CP",
        roles: pair,
        angled: true,
        recipe: [
          ["p", "0", 0.5],
          ["cx", "01"],
          ["p", "1", -0.5],
          ["cx", "01"],
          ["p", "1", 0.5],
        ],
      },
      swap: {
        label: "Swap",
        roles: ["First", "Second"],
        recipe: [
          ["cx", "01"],
          ["cx", "10"],
          ["cx", "01"],
        ],
      },
      ccx: {
        label: "CCX",
        roles: ["Control", "Second control", "Target"],
        recipe: [
          ["h", "2"],
          ["cx", "12"],
          ["tdg", "2"],
          ["cx", "02"],
          ["t", "2"],
          ["cx", "12"],
          ["tdg", "2"],
          ["cx", "02"],
          ["t", "1"],
          ["t", "2"],
          ["h", "2"],
          ["cx", "01"],
          ["t", "0"],
          ["tdg", "1"],
          ["cx", "01"],
        ],
      },
    }),
  );

  /** Return the gates as one-qubit gates and cx, without optimising. */
  function lower(gates) {
    return gates.flatMap(
      (gate) =>
        table.get(gate.name).recipe?.map(([name, places, share]) => ({
          name,
          qubits: [...places].map((place) => gate.qubits[place]),
          angle: share && share * gate.angle,
        })) ?? [gate],
    );
  }

  return { table, lower };
})();
