"""The three things that a Python user does."""

from __future__ import annotations

import inspect
import os
from collections.abc import Sequence
from typing import TypedDict, Unpack

from qverdict.budget import Budget
from qverdict.errors import QverdictError
from qverdict.noise import LocalNoise
from qverdict.regression.backends import as_backend
from qverdict.regression.judge import judge_against, judge_pair
from qverdict.regression.loading import CircuitLike, load
from qverdict.regression.options import Options, make_options
from qverdict.regression.report import Report
from qverdict.regression.snapshot import Snapshot


class _Keywords(TypedDict, total=False):
    equivalence: str
    logic_tol: float
    global_phase: bool
    bases: str | Sequence[str]
    random_bases: int
    param_points: int
    noise: bool
    noise_margin: float
    timeout: float
    memory: int | str


def compare(
    golden: CircuitLike,
    edited: CircuitLike,
    backend: LocalNoise | None = None,
    **options: Unpack[_Keywords],
) -> Report:
    """Judge whether `edited` does what `golden` does, and whether it is noisier on `backend`.

    Each circuit is a Qiskit `QuantumCircuit`, the path of an OpenQASM file, or a `Circuit`.
    The backend is `make_backend("local")` unless one is given. The options are:

    - `equivalence="state"`: or `"unitary"`, `"outcomes"` or `"probes"`.
    - `logic_tol=1e-6`: the largest distance that counts as the same.
    - `global_phase=False`: count the global phase too, in `unitary` mode.
    - `bases="Z,X,Y"`, `random_bases=0`: the bases of `probes` mode.
    - `param_points=3`: at how many values free parameters are checked.
    - `noise=True`: False skips the noise view.
    - `noise_margin=0.25`: the relative rise in error that counts as a regression.
    - `timeout=60`, in seconds, and `memory="4G"` (or a number of bytes).

    Bad input raises `QverdictError`; a failed verdict raises nothing.
    """
    return Report(judge_pair(golden, edited, _settings(backend, options)))


def record(name: str, circuit: CircuitLike, backend: LocalNoise | None = None) -> Snapshot:
    """Return a snapshot of a golden circuit. Nothing is written until it is saved."""
    return Snapshot(_name(name), load(circuit), as_backend(backend))


def check(
    name: str,
    circuit: CircuitLike,
    snapshot: Snapshot | str | os.PathLike[str],
    backend: LocalNoise | None = None,
    **options: Unpack[_Keywords],
) -> Report:
    """Judge a circuit against a snapshot or a snapshot's file. The options are `compare`'s."""
    name, settings = _name(name), _settings(backend, options)
    budget = Budget.of(settings.timeout, settings.memory)
    if isinstance(snapshot, str | os.PathLike):
        snapshot = Snapshot.load(snapshot)
    elif not isinstance(snapshot, Snapshot):
        raise QverdictError(
            f"expected a snapshot, not {type(snapshot).__name__}",
            remedy="Make one with record(name, golden), or use compare(golden, edited).",
        )
    return Report(judge_against(name, snapshot, load(circuit), settings, budget))


def _settings(backend: object, options: _Keywords) -> Options:
    known = inspect.get_annotations(_Keywords)
    for keyword in options:
        if keyword not in known:
            raise TypeError(f"there is no option {keyword!r}; the options are {', '.join(known)}")
    return make_options(backend=backend, **options)


def _name(name: object) -> str:
    if not isinstance(name, str) or not name:
        raise QverdictError(f"the first argument must be the circuit's name, not {name!r:.60}")
    return name
