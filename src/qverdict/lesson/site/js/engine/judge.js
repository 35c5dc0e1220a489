"use strict";

/** Two circuits in, one verdict out, as `qverdict compare` gives it in `state` mode. */
const Judge = (() => {
  const TOLERANCE = 1e-6;
  const SMALLEST_RISE = 1e-4;
  const DEFAULTS = { p1: 5e-4, p2: 5e-3, readout: 0, margin: 0.25 };
  const MOST_TRIES = 1100;

  function* subsets(items, size) {
    if (!size) yield [];
    for (let k = 0; size && k + size <= items.length; k++) {
      for (const rest of subsets(items.slice(k + 1), size - 1)) yield [items[k], ...rest];
    }
  }

  /** Return the smallest sets of edits whose undoing restores the state, if a short search can. */
  function repairs(width, rows, state) {
    const edits = rows.filter((row) => row.changed),
      found = [];
    for (let size = 1, tries = 0; size <= edits.length && !found.length; size++) {
      for (const undone of subsets(edits, size)) {
        if (++tries > MOST_TRIES) return found;
        const gates = Diff.apply(rows, (row) => !undone.includes(row));
        if (States.traceDistance(state, States.run(width, gates)) <= TOLERANCE) found.push(undone);
      }
    }
    return found;
  }

  /** Return the hunks that, each applied alone, add a noticeable share of the error. */
  function costly(width, rows, settings, goldenError) {
    const priced = Diff.hunks(rows)
      .map((hunk) => {
        const gates = Diff.apply(rows, (row) => hunk.includes(row));
        return { hunk, rise: Noise.error(width, gates, settings) - goldenError };
      })
      .sort((a, b) => b.rise - a.rise);
    return priced
      .filter(({ rise }) => rise > 1e-9 && rise >= 0.1 * priced[0].rise)
      .map(({ hunk }) => hunk);
  }

  function noiseView({ width, golden, edited }, settings) {
    const before = Noise.error(width, golden, settings);
    const after = Noise.error(width, edited, settings);
    const allowed = Math.max(settings.margin * before * (1 + 1e-9), SMALLEST_RISE * (1 - 1e-9));
    return { before, after, limit: before + allowed, regression: after - before > allowed };
  }

  /** `guilty` holds the blamed rows, and `clearCut` says that no others would do as well. */
  function compare(pair, settings = DEFAULTS) {
    const { width, golden, edited } = pair;
    const rows = Diff.rows(golden, edited);
    const states = [States.run(width, golden), States.run(width, edited)];
    const distance = States.traceDistance(...states);
    const noise = noiseView(pair, settings);
    const seen = { pair, settings, rows, states, distance, noise, guilty: [] };
    if (!rows.some((row) => row.changed)) return { ...seen, verdict: "PASS" };
    if (distance > TOLERANCE) {
      const found = repairs(width, rows, states[0]);
      return {
        ...seen,
        verdict: "LOGIC_BUG",
        witness: States.witness(width, ...states),
        guilty: found[0] ?? [],
        clearCut: found.length === 1,
      };
    }
    const same = { ...seen, otherInputsDiffer: States.otherInputsDistance(pair) > TOLERANCE };
    if (!noise.regression) return { ...same, verdict: "REFACTOR_OK" };
    const hunks = costly(width, rows, settings, noise.before);
    const blame = { guilty: hunks.flat(), clearCut: hunks.length === 1 };
    return { ...same, ...blame, verdict: "NOISE_REGRESSION" };
  }

  return { TOLERANCE, DEFAULTS, compare };
})();
