"""Where a run's events go: one plain call for each, so that no event object is ever built."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Protocol

from qverdict.network.trace.events import Header, ViolationKind


class Terms(Protocol):
    """Any immutable demand. Passing the same object again is cheaper than an equal one."""

    @property
    def min_fidelity(self) -> float: ...
    @property
    def latency_budget(self) -> float | None: ...
    @property
    def deadline(self) -> float | None: ...
    @property
    def staleness_tolerance(self) -> float | None: ...
    @property
    def priority(self) -> float: ...
    @property
    def purpose(self) -> str: ...


class Sink:
    """Ignores every event. A subclass overrides those that it wants.

    A run calls `start`, then the others in order of `t`, with one `outcome` for each role at the
    end. Arguments are those of the types in `events`, as Python's own numbers, not NumPy's.
    Request ids rise through the run, across tenants.
    """

    def start(self, header: Header, /) -> None:
        pass

    def tenant(self, name: str, /) -> Sink:
        """Return the sink for one tenant's events, which count towards the whole run too."""
        return self

    def requested(self, t: float, req_id: int, src: str, dst: str, n: int, demand: Terms) -> None:
        pass

    def delivered(
        self,
        t: float,
        req_id: int,
        fidelity: float,
        latency: float,
        pair_age: float,
        route: tuple[str, ...] | None = None,
    ) -> None:
        pass

    def violated(self, t: float, req_id: int, violation: ViolationKind) -> None:
        pass

    def message(self, t: float, src: str, dst: str, n_bytes: int, delay: float | None) -> None:
        pass

    def measured(self, t: float, node: str, basis: str, result: int) -> None:
        pass

    def qubit_sent(self, t: float, src: str, dst: str, fidelity: float, lost: bool = False) -> None:
        pass

    def outcome(
        self,
        t: float,
        role: str,
        node: str,
        success: bool,
        utility: float,
        payload: Mapping[str, Any],
    ) -> None:
        pass


class Tee(Sink):
    """Passes each event to two sinks."""

    def __init__(self, first: Sink, second: Sink) -> None:
        self._first = first
        self._second = second

    def start(self, header: Header, /) -> None:
        self._first.start(header)
        self._second.start(header)

    def tenant(self, name: str, /) -> Sink:
        return Tee(self._first.tenant(name), self._second.tenant(name))

    # Arguments are spelt out because forwarding *args costs twice as much.

    def requested(self, t: float, req_id: int, src: str, dst: str, n: int, demand: Terms) -> None:
        self._first.requested(t, req_id, src, dst, n, demand)
        self._second.requested(t, req_id, src, dst, n, demand)

    def delivered(
        self,
        t: float,
        req_id: int,
        fidelity: float,
        latency: float,
        pair_age: float,
        route: tuple[str, ...] | None = None,
    ) -> None:
        self._first.delivered(t, req_id, fidelity, latency, pair_age, route)
        self._second.delivered(t, req_id, fidelity, latency, pair_age, route)

    def violated(self, t: float, req_id: int, violation: ViolationKind) -> None:
        self._first.violated(t, req_id, violation)
        self._second.violated(t, req_id, violation)

    def message(self, t: float, src: str, dst: str, n_bytes: int, delay: float | None) -> None:
        self._first.message(t, src, dst, n_bytes, delay)
        self._second.message(t, src, dst, n_bytes, delay)

    def measured(self, t: float, node: str, basis: str, result: int) -> None:
        self._first.measured(t, node, basis, result)
        self._second.measured(t, node, basis, result)

    def qubit_sent(self, t: float, src: str, dst: str, fidelity: float, lost: bool = False) -> None:
        self._first.qubit_sent(t, src, dst, fidelity, lost)
        self._second.qubit_sent(t, src, dst, fidelity, lost)

    def outcome(
        self,
        t: float,
        role: str,
        node: str,
        success: bool,
        utility: float,
        payload: Mapping[str, Any],
    ) -> None:
        self._first.outcome(t, role, node, success, utility, payload)
        self._second.outcome(t, role, node, success, utility, payload)
