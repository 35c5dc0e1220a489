"""The built-in protocols, by name. Each is imported when it is first asked for.

A protocol imports `network.api` and `protocols.parts`, which imports only the API in its turn.
"""

from __future__ import annotations

from difflib import get_close_matches
from importlib import import_module

from qverdict.network.api import Application, NetworkError

__all__ = ["CORE", "find"]

CORE = (
    "anonymous_transmission",
    "b92",
    "bb84",
    "bqc",
    "byzantine_agreement",
    "chsh",
    "clock_sync",
    "conference_key",
    "distillation",
    "distilled_gate",
    "distributed_gate",
    "dqc_ghz4",
    "dqc_qft4",
    "dqc_random4",
    "entanglement_swap",
    "heralded_teleport",
    "leader_election",
    "multihop_qkd",
    "oblivious_transfer",
    "position_verification",
    "qkd",
    "secret_sharing",
    "shared_randomness",
    "six_state",
    "teleportation",
    "threshold_secret_sharing",
    "verified_bqc",
)
"""The core suite. Each name is a module here, which defines `APPLICATION`."""


def find(name: str) -> Application:
    """Return the built-in protocol of this name."""
    if name in CORE:
        application: Application = import_module(f"{__name__}.{name}").APPLICATION
        return application
    near = get_close_matches(name.lower()[:100], CORE, n=1)
    hint = f"Did you mean '{near[0]}'? " if near else ""
    raise NetworkError(
        f"there is no protocol called {name!r}", remedy=f"{hint}`qverdict net list` shows them all."
    )
