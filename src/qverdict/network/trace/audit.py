"""Whether lines that are each well formed make one whole run, in order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any

from qverdict.network.trace.events import (
    Delivered,
    Event,
    Header,
    Measured,
    Message,
    Outcome,
    QubitSent,
    Requested,
    Violated,
)


class Damage(Exception):
    """The trace is not as a run wrote it."""


class Audit:
    """Sees each line after the header. It remembers open requests, and nothing for each event."""

    def __init__(self, header: Header, fields: Mapping[str, Any]) -> None:
        self._numbered = header.extension_version is not None
        self._seq = 0
        self._ended = self._numbered and fields.get("last") is True
        self._t = header.t
        self._owed: dict[int, tuple[int, str | None]] = {}
        self._all_ids_below = 0
        self._further_ids: set[int] = set()
        self._just_delivered: Counter[int] = Counter()
        self._just_violated: Counter[tuple[int, str]] = Counter()
        self._nodes: set[str] = set()
        self._finished_nodes: set[str] = set()
        self._finished_roles: set[tuple[str | None, str]] = set()

    def see(self, event: Event | None, fields: Mapping[str, Any]) -> None:
        """`event` is None for a kind of line that a later minor version added."""
        if type(event) is Header:
            raise Damage("a second run_header: the trace is doubled, or two were joined")
        if self._numbered:
            self._count(fields)
        if event is None:
            return
        if event.t != self._t:
            if event.t < self._t:
                raise Damage(f"out of order: time goes back from {self._t} to {event.t}")
            self._t = event.t
            self._just_delivered.clear()
            self._just_violated.clear()
        match event:
            case Measured():
                self._nodes.add(event.node)
            case Message() | QubitSent():
                self._nodes.update((event.src, event.dst))
            case Requested():
                self._open(event)
            case Delivered():
                self._deliver(event.req_id, event.tenant)
            case Violated():
                self._violate(event)
            case Outcome():
                if (event.tenant, event.role) in self._finished_roles:
                    raise Damage(f"doubled: role {event.role!r} already has an outcome")
                self._finished_roles.add((event.tenant, event.role))
                self._finished_nodes.add(event.node)

    def end(self) -> None:
        if self._numbered:
            if not self._ended:
                raise Damage("the trace is cut short: it ends here, before the line marked last")
        elif not self._finished_roles:
            raise Damage("the trace is cut short: it ends here, before any app_outcome")
        elif silent := sorted(self._nodes - self._finished_nodes):
            raise Damage(
                f"the trace is cut short: it ends here, before the app_outcome of {silent[0]!r}"
            )

    def _count(self, fields: Mapping[str, Any]) -> None:
        seq, expected = fields.get("seq"), self._seq + 1
        if seq == self._seq:
            raise Damage(f"doubled: the line before also has seq {seq}")
        if self._ended:
            raise Damage("the trace goes on after the line marked last")
        if type(seq) not in (int, float):
            raise Damage(f"this line's seq must be {expected}, and it has no such number")
        if seq != expected:
            raise Damage(f"lines are missing, doubled or out of order: seq {seq}, not {expected}")
        self._seq = expected
        self._ended = fields.get("last") is True

    def _known(self, req_id: int) -> bool:
        return req_id < self._all_ids_below or req_id in self._further_ids

    def _open(self, request: Requested) -> None:
        if self._known(request.req_id):
            raise Damage(f"doubled: request {request.req_id} was already made")
        self._nodes.update((request.src, request.dst))
        self._owed[request.req_id] = request.n, request.tenant
        self._further_ids.add(request.req_id)
        while self._all_ids_below in self._further_ids:
            self._further_ids.remove(self._all_ids_below)
            self._all_ids_below += 1

    def _deliver(self, req_id: int, tenant: str | None) -> None:
        self._require(req_id)
        owed, owner = self._owed.pop(req_id, (0, None))
        if not owed:
            raise Damage(f"doubled: request {req_id} already has all the pairs that it asked for")
        if tenant != owner:
            raise Damage(f"request {req_id} was made by another tenant than this line's")
        if owed > 1:
            self._owed[req_id] = owed - 1, owner
        if not self._numbered:
            self._just_delivered[req_id] += 1

    def _violate(self, event: Violated) -> None:
        req_id, kind = event.req_id, event.violation
        self._require(req_id)
        if kind != "dropped" and req_id in self._just_delivered:
            self._just_violated[req_id, kind] += 1
            if self._just_violated[req_id, kind] > self._just_delivered[req_id]:
                raise Damage(f"doubled: request {req_id} has more {kind} violations than pairs")

    def _require(self, req_id: int) -> None:
        if not self._known(req_id):
            raise Damage(f"lines are missing or out of order: request {req_id} has not been made")
