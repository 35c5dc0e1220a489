"""One run of one application."""

from __future__ import annotations

import os
import traceback
from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from qverdict.errors import QverdictError
from qverdict.network.api import API_VERSION, Application, DeadlockError, Outcome, Parameters
from qverdict.network.engine.network import Network
from qverdict.network.engine.tenant import Tenant
from qverdict.network.engine.whereabouts import protocol_frames
from qverdict.network.loading import load
from qverdict.network.metrics import Metrics, RunReport
from qverdict.network.plan import Plan, make_plan
from qverdict.network.scores import scores
from qverdict.network.topology import checked, own_topology
from qverdict.network.trace import Header, Sink, Tee, write_trace

MAX_SEED = 2**63 - 1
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
    topology: StrPath | Mapping[str, Any] | None = None,
    out: StrPath | None = None,
) -> Result:
    """Run an `Application`, a built-in protocol by name, or a .py file. `out` gets the trace.

    The default link has fidelity 0.95 ± 0.01. A fidelity that is given has no spread unless
    `fidelity_std` is given too: 1 is a perfect link, and 0.25 is pure noise. Link settings given
    here hold for every link of a `topology`.
    """
    if isinstance(seed, bool) or not isinstance(seed, Integral) or not 0 <= seed <= MAX_SEED:
        raise QverdictError(f"seed must be a whole number from 0 to 2^63 - 1, not {seed!r:.60}")
    link = {"fidelity": fidelity, "fidelity_std": fidelity_std, "latency": latency}
    link |= {"loss": loss, "buffer": buffer}
    given = {key: value for key, value in link.items() if value is not None}
    with ExitStack() as stack:
        plan = make_plan(stack.enter_context(load(application)), parameters or {}, rounds)
        if topology is None:
            graph = own_topology(plan, given)
        else:
            from qverdict.network.topology_file import read_topology

            graph = read_topology(topology, given)
        nodes = graph.place(plan)
        network = Network(
            graph,
            seed=int(seed),
            coherence=None if coherence is None else checked("coherence", coherence),
            pair_age=None if pair_age is None else checked("pair_age", pair_age),
        )
        config = _config(plan, network, nodes)
        metrics = Metrics()
        sink: Sink = metrics if out is None else Tee(metrics, stack.enter_context(write_trace(out)))
        name = plan.application.name
        sink.start(Header(name, "reference", "native", graph.name, int(seed), API_VERSION, config))
        outcomes = _play(network, Tenant(network, plan, nodes, sink))
        return Result(metrics.report(), outcomes, config)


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


def _config(plan: Plan, network: Network, nodes: Mapping[str, str]) -> dict[str, Any]:
    links = network.topology.links
    return {
        "parameters": dict(plan.parameters),
        "baseline": plan.baseline,
        "roles": dict(nodes),
        "links": [{"ends": list(ends), **links[ends]._asdict()} for ends in sorted(links)],
        "coherence": network.coherence,
        "pair_age": network.pair_age,
    }
