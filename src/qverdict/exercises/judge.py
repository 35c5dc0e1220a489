"""Hold a circuit to a rubric, and word what is wrong without giving the solution away."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from qverdict.budget import Budget
from qverdict.circuit import GATES, Circuit, Op
from qverdict.circuit.circuit import walk
from qverdict.circuit.describe import statement
from qverdict.circuit.python.trail import added_at
from qverdict.circuit.resources import called_name
from qverdict.exercises.case import Case, spans
from qverdict.exercises.fields import blamed_on
from qverdict.exercises.handed import misuse
from qverdict.exercises.reading import learners_part
from qverdict.exercises.result import Diagnostic, Kind
from qverdict.exercises.rubric import Rubric
from qverdict.exercises.success import Chances
from qverdict.testing.distribution import probabilities
from qverdict.testing.finding import Finding, Mistake
from qverdict.testing.within import check_within


class Trial:
    """One submission under one rubric. Its methods may raise `OutOfBudgetError`."""

    def __init__(self, rubric: Rubric, circuit: Circuit, budget: Budget) -> None:
        self.rubric, self.circuit, self.budget = rubric, circuit, budget
        self._chances: dict[int, Chances] = {}

    def diagnostics(self) -> Iterator[Diagnostic]:
        """Yield each broken limit, and then the first wrong result."""
        own = self.circuit
        if self.rubric.harness:
            own = replace(own, ops=learners_part(own.ops))
        if abuse := misuse(own.ops, self.rubric.gates):
            op, message = abuse
            finding = Finding(passed=False, mistake=Mistake.BROKEN_LIMIT, message=message)
            yield _worded(replace(finding, source=op.source, statement=statement(op, own)), "limit")
            return
        with blamed_on(self.rubric.file):
            for limits in self._limits(own):
                if not (finding := check_within(own, opaque=list(self.rubric.gates), **limits)):
                    yield _worded(finding, "limit")
            if misfit := self._misfit():
                yield Diagnostic(kind="result", mistake=Mistake.WRONG_WIDTH.value, message=misfit)
            else:
                yield from self._results()

    def passes(self) -> bool:
        """Say only whether it passes, which for most wrong programs takes few cases."""
        for success in self.rubric.successes:
            for count in sorted({1, min(3, len(success.cases))}):
                if not success.holds([self.chances(case) for case in success.cases[:count]]):
                    return False
        return next(self.diagnostics(), None) is None

    def chances(self, case: Case) -> Chances:
        """Return the probability of each value of the starter's bits."""
        if id(case) not in self._chances:
            self._chances[id(case)] = probabilities(
                case.staged(self.circuit), bits=range(case.frame.num_bits), timeout=self._seconds()
            )
        return self._chances[id(case)]

    def _seconds(self) -> float:
        self.budget.check_time()
        return max(self.budget.remaining, 1e-3)

    def _limits(self, own: Circuit) -> Iterator[dict[str, Any]]:
        called = {called_name(op) for op in walk(own.ops)}
        for name, gate in self.rubric.gates.items():
            if gate.calls is not None and name in called:
                yield {"calls": {name: gate.calls}}
        for limits in self.rubric.limits:
            # A handed gate that is never called is within any limit, and is not a misspelling.
            unused = self.rubric.gates.keys() - called - GATES.keys()
            calls = {n: 0 if n in unused else most for n, most in limits.get("calls", {}).items()}
            yield {**limits, "calls": calls}

    def _misfit(self) -> str | None:
        frame, circuit = self.rubric.frame, self.circuit
        for noun, wanted, found in (
            ("qubits", frame.qubit_registers, circuit.qubit_registers),
            ("bits", frame.bit_registers, circuit.bit_registers),
        ):
            least, size = (sum(register.size for register in group) for group in (wanted, found))
            if size < least and (noun == "qubits" or self._reads_bits()):
                return f"the program has too few {noun}: {size}, where the starter has {least}"
            places = spans(found)
            for name, span in spans(wanted).items():
                if name in places and places[name].start != span.start:
                    return f"{name} has moved: declare your own {noun} after those of the starter"
        return None

    def _reads_bits(self) -> bool:
        checks = (check for _, check in self.rubric.checks)
        return bool(self.rubric.successes) or any("bits" in check.options for check in checks)

    def _results(self) -> Iterator[Diagnostic]:
        for success in self.rubric.successes:
            chances = [self.chances(case) for case in success.cases]
            if not success.holds(chances):
                yield self._in_case(*success.failure(self.circuit, chances), success.message)
                return
        doubt = None
        for case, check in self.rubric.checks:
            finding = check.run(case.staged(self.circuit), timeout=self._seconds())
            if finding.passed is False:
                yield self._in_case(finding, case, check.message)
                return
            if not (finding.passed and finding.proved):
                cause = "only some inputs could be tried" if finding.passed else finding.message
                doubt = doubt or Diagnostic(kind="inconclusive", message=cause)
        if doubt:
            yield doubt

    def _in_case(self, finding: Finding, case: Case, remedy: str | None) -> Diagnostic:
        example = finding.counterexample
        if example and case.before:
            example = example.replace("from all zeros", "from the state handed in")
        if case.name:
            example = f"in the case {case.name!r}" + (f", {example}" if example else "")
        if not self.rubric.show_line:
            finding = replace(finding, source=None)
        return replace(_worded(finding, "result"), counterexample=example, remedy=remedy)


def _worded(finding: Finding, kind: Kind) -> Diagnostic:
    """`expected` and `remark` are left out, since they tell the answer and the repair."""
    source = added_at(Op("", source=finding.source))
    return Diagnostic(
        kind="inconclusive" if finding.passed is None else kind,
        message=finding.message,
        mistake=finding.mistake.value if finding.mistake else None,
        line=source.line if source else None,
        statement=finding.statement if source else None,
        counterexample=finding.counterexample,
    )
