"""Where links get their pairs. A backend, chosen by name, makes one `Supply` for each link."""

from __future__ import annotations

from collections.abc import Callable
from random import Random
from typing import NamedTuple, Protocol

from qverdict.errors import QverdictError
from qverdict.network.supplies.reference import ReferenceSupply
from qverdict.network.topology import LinkSettings
from qverdict.network.wording import unknown


class Supply(Protocol):
    def next_pair(self) -> tuple[float, float]:
        """Return how long the link works on its next pair, and that pair's fidelity."""


class SuppliedLink(NamedTuple):
    """What a backend is told of one link."""

    ends: tuple[str, str]
    """In alphabetical order."""
    settings: LinkSettings
    seed: int
    """The run's, which is the same for every link."""
    random: Random
    """This link's own stream, from that seed."""


Backend = Callable[[SuppliedLink], Supply]

_BACKENDS: dict[str, Backend] = {
    "reference": lambda link: ReferenceSupply(link.settings, link.random),
}


def find(name: str) -> Backend:
    if not isinstance(name, str) or name not in _BACKENDS:
        raise QverdictError(unknown("backend", name, _BACKENDS))
    return _BACKENDS[name]
