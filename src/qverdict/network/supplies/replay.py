"""Pairs from a recording, in its order and each once."""

from __future__ import annotations

from qverdict.errors import QverdictError
from qverdict.network.supplies.pairs_file import ANY_LINK, Recording
from qverdict.network.supplies.protocol import OutOfPairsError
from qverdict.network.wording import unknown


class ReplaySupply:
    def __init__(self, recording: Recording, ends: tuple[str, str]) -> None:
        pairs = recording.links.get(ends) or recording.links.get(ANY_LINK)
        if not pairs:
            raise QverdictError(
                unknown("recorded link", "-".join(ends), map("-".join, recording.links)),
                file=recording.file,
                remedy=f"The run needs rows with src {ends[0]} and dst {ends[1]}.",
            )
        self._pairs = iter(pairs)
        self._count = len(pairs)
        self._file = recording.file
        self._ends = ends

    def next_pair(self) -> tuple[float, float]:
        if pair := next(self._pairs, None):
            return pair
        a, b = self._ends
        raise OutOfPairsError(
            f"the link between {a} and {b} ran out of pairs: the file has {self._count:,} for it",
            file=self._file,
            remedy="Record more, or shorten the run. No pair is replayed twice on a link.",
        )
