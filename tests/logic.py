"""Shorthand for tests of the logic view."""

import qverdict as qv

HEADER = 'OPENQASM 3.0; include "stdgates.inc";\n'


def program(body):
    """Return a circuit whose first statement is on line 2."""
    return qv.loads(HEADER + body)


def compare(golden, edited, mode="state", **options):
    a, b = (program(c) if isinstance(c, str) else c for c in (golden, edited))
    return qv.compare(a, b, equivalence=mode, noise=False, **options)


def verdicts(golden, edited, **options):
    """Return one letter for each of state, unitary and outcomes: same, Bug or inconclusive."""
    letters = {qv.Verdict.LOGIC_BUG: "B", qv.Verdict.INCONCLUSIVE: "?"}
    modes = ("state", "unitary", "outcomes")
    return "".join(letters.get(compare(golden, edited, m, **options).verdict, "s") for m in modes)


def lines(report):
    return [edit.line for edit in report.blame]
