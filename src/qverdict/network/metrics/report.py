"""The figures of one run. Each is defined in docs/network-traces.md."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from qverdict.network.trace.fields import Amount, Count, Fraction, Seconds

FORMAT = "qverdict-network-report"
VERSION = 1


class RoleResult(NamedTuple):
    """How the run ended for one role."""

    role: str
    node: str
    success: bool
    utility: Fraction


class RunReport(NamedTuple):
    """The metrics of one run. A ratio with nothing to divide by is 0."""

    app: str
    backend: str
    arbitration: str
    topology: str
    seed: int
    sim_duration: Seconds
    n_requests: Count
    pairs_requested: Count
    n_delivered: Count
    qubits_sent: Count
    qubits_lost: Count
    delivered_rate: Amount
    qubit_rate: Amount
    mean_fidelity: Fraction
    fidelity_throughput: Amount
    violations: Mapping[str, Count]
    violation_rate: Amount
    latency_mean: Seconds
    latency_p50: Seconds
    latency_p95: Seconds
    latency_p99: Seconds
    pair_age_mean: Seconds
    classical_msgs: Count
    classical_bytes: Count
    bytes_per_pair: Amount
    msgs_per_pair: Amount
    classical_depth: Count
    app_success: bool
    app_utility: Fraction
    roles: tuple[RoleResult, ...]
    payloads: Mapping[str, Any]
    """By role. A tenant's are in its own report."""
    tenants: Mapping[str, Any]
    """By name, each a `RunReport`."""

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {
            "roles": [role._asdict() for role in self.roles],
            "tenants": {name: report.to_dict() for name, report in self.tenants.items()},
        }
