"use strict";

/** Situations to start from. */
const Presets = (() => {
  const { pair } = Circuits;
  const ghz = "h0 cx01 cx12 cx23";
  const qft = (angle) => `x0 h2 cp12(pi/2) cp02(${angle}) h1 cp01(pi/2) h0 swap02`;
  const grover = (oracle) => `h0 h1 ${oracle} h0 h1 z0 z1 cz01 h0 h1`;
  const parity = (oracle) => `x4 h0 h1 h2 h3 h4 ${oracle} h0 h1 h2 h3`;

  return new Map([
    ["Stray Z", pair(4, ghz, `${ghz} z2`)],
    ["Flipped CX", pair(4, ghz, "h0 cx01 cx21 cx23")],
    ["Rounded angle in a QFT", pair(3, qft("pi/4"), qft("0.79"))],
    ["Wrong Grover oracle", pair(2, grover("cz01"), grover("x0 cz01 x0"))],
    ["Reordered oracle", pair(5, parity("cx04 cx24 cx34"), parity("cx34 cx04 cx24"))],
    ["Padding", pair(4, ghz, `${ghz} cx01 cx01`)],
    ["Adder bug hidden by zeros", pair(3, "ccx012 cx01", "cx01 ccx012")],
    ["Blank", pair(2, "")],
  ]);
})();
