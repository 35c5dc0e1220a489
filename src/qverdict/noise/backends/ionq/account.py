"""The key and the address. The key is read at each use, so no object of ours holds it."""

from __future__ import annotations

import os
from urllib.parse import urlsplit

from qverdict.noise.backends.protocol import BackendError

KEY_VARIABLES = ("QISKIT_IONQ_API_TOKEN", "IONQ_API_KEY", "IONQ_API_TOKEN")
URL_VARIABLES = ("QISKIT_IONQ_API_URL", "IONQ_API_URL")
"""Both in qiskit-ionq's order of precedence."""

_DEFAULT_URL = "https://api.ionq.co/v0.4"
_LONGEST_QUOTE = 300


def key_variable() -> str:
    """Return the name of the variable that holds a usable key."""
    name = _first_set(KEY_VARIABLES)
    if name is None:
        raise BackendError(
            "there is no IonQ key in the environment",
            remedy="Set IONQ_API_KEY to a key from https://cloud.ionq.com/settings/keys.",
        )
    # The HTTP library would refuse such a header with an error that quotes it.
    if not all("!" <= character <= "~" for character in _value(name)):
        raise BackendError(
            f"{name} holds a space or another character that no IonQ key has",
            remedy="Set it to the key alone.",
        )
    return name


def authorization() -> str:
    return f"apiKey {_value(key_variable())}"


def address() -> str:
    name = _first_set(URL_VARIABLES)
    if name is None:
        return _DEFAULT_URL
    try:
        parts = urlsplit(_value(name))
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise BackendError(
            f"{name} is not an http or https address", remedy=f"Unset it to use {_DEFAULT_URL}."
        )
    return _value(name)


def host() -> str:
    """Return the part of the address that is safe to show."""
    return urlsplit(address()).netloc.rpartition("@")[2]


def quote(said: object) -> str:
    """Return the service's words as one short line, without the key even if they repeat it."""
    text = str(said)
    for key in sorted(filter(None, map(_value, KEY_VARIABLES)), key=len, reverse=True):
        text = text.replace(key, "<key>")
    words = "".join(c if c.isprintable() else " " for c in text).split()
    return " ".join(words)[:_LONGEST_QUOTE]


def _value(name: str) -> str:
    return os.environ.get(name, "").strip()


def _first_set(names: tuple[str, ...]) -> str | None:
    return next(filter(_value, names), None)
