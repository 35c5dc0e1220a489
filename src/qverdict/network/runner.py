"""One run of one application."""

from __future__ import annotations

import os
import traceback
from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any

from qverdict.errors import QverdictError
from qverdict.network.api import Application, DeadlockError, Outcome, Parameters
from qverdict.network.arbitration import Source
from qverdict.network.assembly import TopologySource, find_topology, link_overrides, set_up
from qverdict.network.engine.network import Network
from qverdict.network.engine.tenant import Tenant
from qverdict.network.engine.whereabouts import protocol_frames
from qverdict.network.loading import load
from qverdict.network.metrics import Metrics, RunReport
from qverdict.network.plan import make_plan
from qverdict.network.scores import scores
from qverdict.network.topology import own_topology
from qverdict.network.trace import Sink, Tee, write_trace

_MOST_WAITS = 20

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Result:
    report: RunReport
    """The metrics, as they would be read from the run's trace."""
    outcomes: Mapping[str, Outcome]
    """By role."""
    config: Mapping[str, Any]
    """All that decided the run but its seed, as in the trace's header."""

    @property
    def app_success(self) -> bool:
        return self.report.app_success

    @property
    def app_utility(self) -> float:
        return self.report.app_utility

    @property
    def baseline(self) -> float:
        """The utility expected with no entanglement."""
        return float(self.config["baseline"])

    @property
    def above_baseline(self) -> float:
        """The utility less the baseline. Chance can take it below 0."""
        return self.app_utility - self.baseline

    @property
    def secret_fraction(self) -> float | None:
        """The mean over the roles that give one, as those of a key protocol do."""
        return scores(self.report, self.config)["secret_fraction"]


def run(
    application: Application | StrPath,
    *,
    seed: int = 0,
    rounds: int | None = None,
    parameters: Parameters | None = None,
    fidelity: float | None = None,
    fidelity_std: float | None = None,
    latency: float | None = None,
    loss: float | None = None,
    buffer: int | None = None,
    coherence: float | None = None,
    pair_age: float | None = None,
    topology: TopologySource | None = None,
    memory: int | None = None,
    purify: int | None = None,
    backend: str = "reference",
    arbitration: Source = "native",
    out: StrPath | None = None,
) -> Result:
    """Run an `Application`, a built-in protocol by name, or a .py file. `out` gets the trace.

    The default link has fidelity 0.95 ± 0.01. A fidelity that is given has no spread unless
    `fidelity_std` is given too: 1 is a perfect link, and 0.25 is pure noise. Link settings given
    here hold for every link of a `topology`, which is a name such as "line5", a file or a dict.
    `arbitration` is "native", "policy:NAME", "policy:FILE.py" or a subclass of `Policy`.
    """
    settings = {"fidelity": fidelity, "fidelity_std": fidelity_std, "latency": latency}
    settings |= {"loss": loss, "buffer": buffer, "coherence": coherence, "pair_age": pair_age}
    settings |= {"memory": memory, "purify": purify}
    with ExitStack() as stack:
        plan = make_plan(stack.enter_context(load(application)), parameters or {}, rounds)
        if topology is None:
            graph = own_topology(plan, link_overrides(settings))
        else:
            graph = find_topology(topology, link_overrides(settings), tuple(plan.roles))
        nodes = graph.place(plan)
        setup = stack.enter_context(
            set_up(graph, settings, seed=seed, backend=backend, arbitration=arbitration)
        )
        own = {"parameters": dict(plan.parameters), "baseline": plan.baseline, "roles": nodes}
        header = setup.header(plan.application.name, own)
        metrics = Metrics()
        sink: Sink = metrics if out is None else Tee(metrics, stack.enter_context(write_trace(out)))
        sink.start(header)
        outcomes = _play(setup.network, Tenant(setup.network, plan, nodes, sink))
        return Result(metrics.report(), outcomes, header.config or {})


def _play(network: Network, tenant: Tenant) -> dict[str, Outcome]:
    with closing(network.clock) as clock:
        try:
            clock.run()
        except QverdictError as error:
            frames = protocol_frames(traceback.extract_tb(error.__traceback__))
            if frames and not error.file:
                last = frames[-1]
                error.file, error.line, error.text = last.filename, last.lineno, last.line
            raise
        if clock.unfinished:
            waits = sorted(tenant.waits(), key=lambda wait: wait.endswith("has finished"))
            shown = [*waits[:_MOST_WAITS], *["..."] * (len(waits) > _MOST_WAITS)]
            raise DeadlockError("\n  ".join([f"deadlock at {clock.now:.6g} s:", *shown]))
    return tenant.finish()
