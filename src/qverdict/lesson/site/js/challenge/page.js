"use strict";

/** The challenge: call the verdict, pick the guilty gate, read why. */
const Challenge = (() => {
  const STORE = "qverdict-challenge";
  const BLAMING = ["LOGIC_BUG", "NOISE_REGRESSION"];
  const memory = {};

  const newGame = (seed) => ({ seed, round: 1, points: 0, possible: 0, streak: 0 });

  function parseSeed(text) {
    if (/^\d{1,9}$/.test(text.trim())) return Number(text);
    throw new InputError("A seed is a whole number of up to nine digits.");
  }

  // A browser may refuse storage. The game then lasts until the page is reloaded.
  function stored() {
    try {
      const saved = JSON.parse(sessionStorage.getItem(STORE));
      const whole = (key) => Number.isSafeInteger(saved[key]) && saved[key] >= 0;
      return Object.keys(newGame(1)).every(whole) && saved.round > 0 ? saved : null;
    } catch {
      return null;
    }
  }

  let game = stored() ?? newGame(1);

  function keep(next) {
    game = next;
    history.replaceState(null, "", `#challenge?seed=${game.seed}`);
    try {
      sessionStorage.setItem(STORE, JSON.stringify(game));
    } catch {
      // See `stored`.
    }
  }

  /** Score an answer: a point for the verdict, and one for the gate where one is guilty. */
  function mark(round, { call, row }) {
    const called = call === round.verdict,
      found = round.guilty.includes(row);
    const possible = round.guilty.length ? 2 : 1,
      points = called + found;
    keep({
      seed: game.seed,
      round: game.round + 1,
      points: game.points + points,
      possible: game.possible + possible,
      streak: points === possible ? game.streak + 1 : 0,
    });
    const gate = found ? "You picked the guilty gate." : "You did not pick the guilty gate.";
    return {
      headline: `${called ? "Right call" : `Not ${call}`}: ${points} of ${possible} for this round`,
      gate: possible === 2 && gate,
    };
  }

  function play(board, score) {
    const number = game.round,
      round = Rounds.make(game.seed, number),
      answer = {};
    const circuits = html("div"),
      desk = html("section.card.desk");
    const hint = html("p.hint", { role: "status" }),
      suspects = html("div"),
      submit = html("div");
    const edits = round.rows.filter((row) => row.changed);
    const blaming = () => BLAMING.includes(answer.call) && edits.length > 0;

    const showScore = () =>
      fill(
        score,
        Object.entries({
          Round: number,
          Score: `${game.points} / ${game.possible}`,
          Streak: game.streak,
        }).map(([name, value]) =>
          html("div", {}, html("dt", {}, name), html("dd", {}, String(value))),
        ),
      );

    function update(changes) {
      Object.assign(answer, changes);
      fill(
        circuits,
        Diagram.both(round, (row) => ({
          ...Diagram.item(row, false),
          ...(row.changed && { pressed: row === answer.row, pick: () => update({ row }) }),
        })),
      );
      fill(
        suspects,
        blaming() &&
          Controls.choice(
            {
              label: "The guilty gate",
              values: [...edits.keys()],
              value: edits.indexOf(answer.row),
              format: (k) => html("code", {}, Words.edit(edits[k])),
            },
            (k) => update({ row: edits[k] }),
          ),
      );
      const missing = answer.call
        ? blaming() && !answer.row && "Now pick the guilty gate, here or in the circuit."
        : "Choose a verdict.";
      const off = Boolean(missing);
      fill(hint, missing);
      fill(submit, Controls.button("Check my answer", reveal, { look: "primary", off }));
    }

    function reveal() {
      const { headline, gate } = mark(round, { ...answer, row: blaming() && answer.row });
      const heading = html("h2", { tabindex: -1 }, headline);
      const onward = () => {
        play(board, score);
        board.querySelector("h2").focus();
      };
      fill(circuits, Diagram.both(round));
      fill(
        desk,
        heading,
        gate && html("p", {}, gate),
        Views.verdict(round),
        round.reasons.length > 0 &&
          html(
            "ul",
            {},
            round.reasons.map((why) => html("li", {}, why)),
          ),
        html(
          "div.row",
          {},
          Controls.button("Next round", onward, { look: "primary" }),
          html("a.more", { href: Link.write(round) }, "Open these circuits in the sandbox"),
        ),
      );
      showScore();
      heading.focus();
    }

    const calls = Controls.choice(
      {
        label: "Your call",
        values: Object.keys(Views.VERDICTS),
        format: (verdict) => [
          Views.badge(verdict),
          " ",
          html("small", {}, Views.VERDICTS[verdict].meaning),
        ],
      },
      (call) => update({ call }),
    );
    fill(desk, calls, suspects, html("div.row", {}, submit, hint));
    update({});
    showScore();
    fill(
      board,
      html("section.card", {}, html("h2", { tabindex: -1 }, `Round ${number}`), circuits),
      Views.panels(round, memory),
      desk,
    );
  }

  function open(query) {
    let notice = null;
    try {
      const seed = parseSeed(query.get("seed") ?? String(game.seed));
      if (seed !== game.seed) game = newGame(seed);
    } catch (error) {
      notice = html(
        "p.notice",
        { role: "alert" },
        `This link's seed was not used. ${error.message}`,
      );
    }
    const board = html("div.stack.board"),
      score = html("dl.score");
    const start = (next) => {
      keep(next);
      play(board, score);
    };
    start(game);
    return {
      title: "Challenge",
      content: html(
        "div.stack",
        {},
        notice,
        html(
          "div.masthead",
          {},
          html(
            "div",
            {},
            html("h1", { tabindex: -1 }, "You make the call"),
            html(
              "p",
              {},
              "Read the two views, give the verdict, and point at the guilty gate. " +
                "Everyone with the same seed gets the same rounds.",
            ),
          ),
          score,
        ),
        board,
        html(
          "div.row.ends",
          {},
          Controls.field({ label: "Seed", value: game.seed }, (text) =>
            start(newGame(parseSeed(text))),
          ),
          Controls.button("Start over", () => start(newGame(game.seed))),
        ),
      ),
    };
  }

  return { open };
})();
