"""Phrases that the network's refusals share."""

from __future__ import annotations

import difflib
from collections.abc import Iterable

_MOST_LISTED = 12


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """Say that there is no such thing, and what there is."""
    names = list(known)
    sentence = f"there is no {kind} {name!r:.80}"
    if near := difflib.get_close_matches(str(name).lower()[:100], names, n=1):
        return f"{sentence}; did you mean {near[0]}?"
    more = ", ..." if len(names) > _MOST_LISTED else ""
    return f"{sentence}; there are: {', '.join(names[:_MOST_LISTED]) or 'none'}{more}"
