"""Two circuits in, one verdict out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from qverdict.budget import Budget, OutOfBudgetError
from qverdict.circuit import Circuit
from qverdict.equivalence import judge_logic
from qverdict.equivalence.result import Attempt, LogicResult
from qverdict.errors import QverdictError
from qverdict.noise import NaiveResult, NoiseResult, judge_noise, naive_test
from qverdict.regression.backends import backend_settings
from qverdict.regression.findings import Findings
from qverdict.regression.loading import CircuitLike, load
from qverdict.regression.options import Options
from qverdict.regression.points import sample_point

if TYPE_CHECKING:
    from qverdict.regression.snapshot import Snapshot

_UNCHANGED = LogicResult(
    same=True, summary="the same operations", method="identical", metric="distance", distance=0.0
)
_LOGIC_SHARE = 0.95
"""Of the time; the rest is enough for the noise view's estimate."""


def judge(
    name: str, golden: Circuit, edited: Circuit, options: Options, budget: Budget
) -> Findings:
    warnings = (*golden.warnings, *edited.warnings)
    if golden.same_operations(edited):
        return Findings(
            name=name, options=options, logic=_UNCHANGED, unchanged=True, warnings=_once(warnings)
        )
    warnings += tuple(_unmatched_parameters(golden, edited))
    point = None
    if golden.parameters or edited.parameters:
        logic, point = _judge_at_points(golden, edited, options, budget.part(_LOGIC_SHARE))
        golden, edited = golden.bind(point), edited.bind(point)
    else:
        logic = judge_logic(golden, edited, options.logic, budget.part(_LOGIC_SHARE))

    noise: NoiseResult | None = None
    naive: NaiveResult | None = None
    if options.backend:
        model, margin = options.backend, options.noise_margin
        noise = judge_noise(golden, edited, model, margin=margin, budget=budget)
        naive = naive_test(golden, edited, model, budget=budget)
    return Findings(
        name=name,
        options=options,
        logic=logic,
        noise=noise,
        naive=naive,
        point=point,
        warnings=_once((*logic.warnings, *warnings)),
        notes=_once((*logic.notes, *(noise.notes if noise else ()))),
    )


def judge_pair(golden: CircuitLike, edited: CircuitLike, options: Options) -> Findings:
    budget = Budget.of(options.timeout, options.memory)
    before, after = load(golden), load(edited)
    return judge(after.name, before, after, options, budget)


def judge_against(
    name: str, snapshot: Snapshot, edited: Circuit, options: Options, budget: Budget
) -> Findings:
    findings = judge(name, snapshot.circuit, edited, options, budget)
    if options.backend is None or options.backend == snapshot.backend:
        return findings
    then, now = backend_settings(snapshot.backend), backend_settings(options.backend)
    changes = ", ".join(f"{key} {then[key]} -> {now[key]}" for key in now if then[key] != now[key])
    drift = (
        f"The backend has drifted since the snapshot ({changes}). "
        "Both circuits are judged under today's."
    )
    return replace(findings, notes=(*findings.notes, drift))


def _judge_at_points(
    golden: Circuit, edited: Circuit, options: Options, budget: Budget
) -> tuple[LogicResult, dict[str, float]]:
    """Return the gravest result, and its point."""
    names = sorted({*golden.parameters, *edited.parameters})
    found: list[tuple[LogicResult, dict[str, float]]] = []
    attempts: list[Attempt] = []
    for index in range(options.param_points):
        try:
            point = sample_point(names, index)
            bound = golden.bind(point)
        except QverdictError:
            point = sample_point(names, index, narrow=True)
            bound = golden.bind(point)
        try:
            budget.check_time()
        except OutOfBudgetError:
            summary = f"time ran out after {index} of {options.param_points} parameter points"
            late = LogicResult(
                same=None,
                summary=summary,
                method="none",
                metric="distance",
                distance=None,
                notes=("A longer --timeout or fewer --param-points may settle it.",),
            )
            found.append((late, point))
            break
        result = judge_logic(bound, edited.bind(point), options.logic, budget)
        found.append((result, point))
        attempts += result.attempts
        if result.same is False:
            break
    gravest, point = max(found, key=lambda pair: _gravity(pair[0]))
    return replace(gravest, attempts=tuple(attempts)), point


def _gravity(result: LogicResult) -> tuple[bool, bool, bool, float]:
    return result.same is False, result.same is None, result.unitary_differs, result.distance or 0


def _unmatched_parameters(golden: Circuit, edited: Circuit) -> Iterator[str]:
    for side, own, other in (("golden", golden, edited), ("edited", edited, golden)):
        if names := sorted(set(own.parameters) - set(other.parameters)):
            shown = ", ".join(names[:5]) + (f" and {len(names) - 5} more" if names[5:] else "")
            yield (
                f"Only the {side} circuit depends on {shown}. Parameters are matched by name, "
                "so a renamed one counts as a change."
            )


def _once(sentences: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(sentences))
