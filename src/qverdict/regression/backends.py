"""Backends by name."""

from __future__ import annotations

from qverdict.errors import QverdictError
from qverdict.noise import LocalNoise


def make_backend(
    name: str = "local",
    *,
    p1: float = LocalNoise.p1,
    p2: float = LocalNoise.p2,
    readout: float = LocalNoise.readout,
) -> LocalNoise:
    """Return the backend whose noise the circuits are judged under.

    `p1` and `p2` are the depolarizing probabilities of a one-qubit and a two-qubit gate, and
    `readout` is the probability of misreading a bit.
    """
    if name != "local":
        raise QverdictError(f"there is no backend {name!r}", remedy="The backends are: local.")
    return LocalNoise(p1, p2, readout)


def as_backend(backend: object) -> LocalNoise:
    if backend is None:
        return make_backend()
    if not isinstance(backend, LocalNoise):
        raise QverdictError(
            f"{backend!r:.60} is not a backend", remedy='Get one from make_backend("local").'
        )
    return backend


def backend_settings(backend: LocalNoise) -> dict[str, str | float]:
    """Return the arguments that make this backend again."""
    p1, p2, readout = map(float, (backend.p1, backend.p2, backend.readout))
    return {"name": "local", "p1": p1, "p2": p2, "readout": readout}
