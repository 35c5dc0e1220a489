"use strict";

/** Seeded chance: the same seed gives the same shots in every browser. */
const Shots = (() => {
  /** Return a source of numbers in [0, 1) (SplitMix32). */
  function random(...seeds) {
    const mix = (value) => {
      let z = Math.imul(value ^ (value >>> 16), 0x21f0aaad);
      z = Math.imul(z ^ (z >>> 15), 0x735a2d97);
      return (z ^ (z >>> 15)) >>> 0;
    };
    let count = seeds.reduce((state, seed) => mix(state + seed + 0x9e3779b9), 0);
    return () => {
      count = (count + 0x9e3779b9) >>> 0;
      return mix(count) / 2 ** 32;
    };
  }

  /** Return the share of the shots that gave each outcome. */
  function sample(chances, shots, next) {
    const counts = chances.map(() => 0);
    for (let shot = 0; shot < shots; shot++) {
      let left = next(),
        outcome = 0;
      while (outcome < chances.length - 1 && (left -= chances[outcome]) >= 0) outcome++;
      counts[outcome]++;
    }
    return counts.map((count) => count / shots);
  }

  /** Return the total variation distance. */
  const distance = (a, b) => a.reduce((sum, p, k) => sum + Math.abs(p - b[k]), 0) / 2;

  /** What a plain test says: noisy counts of the edit against the golden's ideal distribution. */
  function naiveTest({ width, golden, edited }, model) {
    const shots = 4096,
      threshold = 0.05;
    const seen = sample(Noise.chances(width, edited, model), shots, random(0));
    const gap = distance(States.chances(States.run(width, golden)), seen);
    return { passed: gap <= threshold, distance: gap, shots, threshold };
  }

  return { random, sample, distance, naiveTest };
})();
