"""The lines of a trace. Fields have the names that they have in the file."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Annotated, Any, Literal, NamedTuple

from qverdict.network.trace.fields import LARGEST_COUNT, Amount, Between, Count, Fraction, Seconds

SCHEMA_VERSION = "0.2.0"
"""Of the kinds and fields shared with qnetbench, whose reader refuses any other kind of line."""
EXTENSION_VERSION = "1.0.0"
"""Of the fields that we add, which that reader ignores."""

ViolationKind = Literal["fidelity", "deadline", "staleness", "dropped"]
_NOTHING: Mapping[str, Any] = MappingProxyType({})


class Header(NamedTuple):
    """The first line: what was run."""

    app: str
    backend: str
    arbitration: str
    topology: str
    seed: int
    api_version: str
    config: Mapping[str, Any] | None = None
    t: Seconds = 0.0
    schema_version: str = SCHEMA_VERSION
    extension_version: str | None = None
    producer: str | None = None


class Contract(NamedTuple):
    """A request's demand, as recorded. The deadline is a time, and the budget a duration."""

    min_fidelity: Fraction = 0.0
    latency_budget: Seconds | None = None
    deadline: float | None = None
    staleness_tolerance: Seconds | None = None
    priority: Amount = 1.0
    purpose: Literal["keep", "measure"] = "keep"


class Requested(NamedTuple):
    """A request for `n` pairs: one line for both ends, where `src` asked first."""

    t: Seconds
    req_id: Count
    src: str
    dst: str
    n: Annotated[int, Between(1, LARGEST_COUNT)]
    demand: Contract
    tenant: str | None = None


class Delivered(NamedTuple):
    """One pair was handed over. A pair that was swapped on the way names its route."""

    t: Seconds
    req_id: Count
    actual_fidelity: Fraction
    latency: Seconds
    pair_age: Seconds
    route: tuple[str, ...] | None = None
    tenant: str | None = None


class Violated(NamedTuple):
    """One pair broke one term of its contract."""

    t: Seconds
    req_id: Count
    violation: ViolationKind
    tenant: str | None = None


class Message(NamedTuple):
    """A classical message was sent. It arrives after `delay`."""

    t: Seconds
    src: str
    dst: str
    n_bytes: Count
    delay: Seconds | None = None
    tenant: str | None = None


class Measured(NamedTuple):
    """A measurement that the application chose to log."""

    t: Seconds
    node: str
    basis: str
    result: Annotated[int, Between(0, 1)]
    tenant: str | None = None


class QubitSent(NamedTuple):
    """One qubit was sent over a link of the given fidelity."""

    t: Seconds
    src: str
    dst: str
    fidelity: Fraction
    lost: bool = False
    tenant: str | None = None


class Outcome(NamedTuple):
    """How the run ended for one role."""

    t: Seconds
    role: str
    node: str
    success: bool
    utility: Fraction
    payload: Mapping[str, Any] = _NOTHING
    tenant: str | None = None


Event = Header | Requested | Delivered | Violated | Message | Measured | QubitSent | Outcome

KINDS: dict[str, type[Event]] = {
    "run_header": Header,
    "ent_requested": Requested,
    "ent_delivered": Delivered,
    "contract_violation": Violated,
    "classical_msg": Message,
    "measurement": Measured,
    "qubit_sent": QubitSent,
    "app_outcome": Outcome,
}
