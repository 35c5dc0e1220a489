"use strict";

/** Two circuits aligned as rows {before, after, changed}. Either gate of a row may be absent. */
const Diff = (() => {
  function rows(golden, edited) {
    const a = golden.map(Circuits.word),
      b = edited.map(Circuits.word);
    // A replacement costs less than a removal and an addition only where the gates are alike.
    const replacing = (i, j) => {
      if (a[i] === b[j]) return 0;
      const alike =
        golden[i].name === edited[j].name || String(golden[i].qubits) === String(edited[j].qubits);
      return alike ? 3 : Infinity;
    };
    const cost = Array.from({ length: a.length + 1 }, () => []);
    const moves = (i, j) => [
      i < a.length && j < b.length ? replacing(i, j) + cost[i + 1][j + 1] : Infinity,
      i < a.length ? 2 + cost[i + 1][j] : Infinity,
      j < b.length ? 2 + cost[i][j + 1] : Infinity,
    ];
    for (let i = a.length; i >= 0; i--) {
      for (let j = b.length; j >= 0; j--) {
        cost[i][j] = i === a.length && j === b.length ? 0 : Math.min(...moves(i, j));
      }
    }
    const aligned = [];
    for (let i = 0, j = 0; i < a.length || j < b.length;) {
      const move = moves(i, j).indexOf(cost[i][j]);
      const changed = move > 0 || a[i] !== b[j];
      const before = move === 2 ? null : golden[i++],
        after = move === 1 ? null : edited[j++];
      aligned.push({ before, after, changed });
    }
    return aligned;
  }

  /** Return the runs of changed rows that follow one another. */
  function hunks(aligned) {
    const runs = [];
    aligned.forEach((row, k) => {
      if (!row.changed) return;
      if (aligned[k - 1]?.changed) runs.at(-1).push(row);
      else runs.push([row]);
    });
    return runs;
  }

  /** Return the golden with only the chosen rows edited. */
  const apply = (aligned, chosen) =>
    aligned.map((row) => (chosen(row) ? row.after : row.before)).filter(Boolean);

  return { rows, hunks, apply };
})();
