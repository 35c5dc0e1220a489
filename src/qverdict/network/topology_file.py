"""Reading a topology from TOML or JSON. The format is given in docs/network-engine.md."""

from __future__ import annotations

import json
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from qverdict.errors import QverdictError
from qverdict.network.files import read_source
from qverdict.network.topology import LinkSettings, Topology, checked, link_settings
from qverdict.network.wording import unknown

VERSION = 1
_KEYS = ("version", "name", "defaults", "links", "roles", "memory")
_SHAPE = 'In TOML, each link is a line [[links]] and then a line ends = ["alice", "bob"].'


def read_topology(
    source: str | os.PathLike[str] | Mapping[str, Any], overrides: Mapping[str, Any]
) -> Topology:
    """Read a file, or the same document as a dict. `overrides` hold for every link."""
    link_settings(overrides)  # first, so that their faults are not laid at the file's door
    if isinstance(source, Mapping):
        return _topology(source, overrides, None)
    file = os.fspath(source)
    document = _parse(file)
    try:
        return _topology(document, overrides, file)
    except QverdictError as error:
        error.file = file
        raise


def _parse(file: str) -> Any:
    text = read_source(file, "TOML or JSON")
    try:
        if text.lstrip().startswith("{") or file.lower().endswith(".json"):
            return json.loads(text, object_pairs_hook=_without_repeats)
        return tomllib.loads(text)
    except json.JSONDecodeError as error:
        cause, line, column = f"this is not valid JSON: {error.msg}", error.lineno, error.colno
    except (ValueError, RecursionError) as error:
        place = re.fullmatch(r"(.*) \(at line (\d+), column (\d+)\)", str(error))
        if not place:
            raise QverdictError(f"cannot read the topology: {error}", file=file) from None
        cause, line, column = f"this is not valid TOML: {place[1]}", int(place[2]), int(place[3])
    raise QverdictError(cause, file=file, line=line, column=column, text=text.split("\n")[line - 1])


def _without_repeats(items: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in items:
        if key in table:
            raise ValueError(f"the key {key!r:.60} is given twice")
        table[key] = value
    return table


def _topology(document: Any, overrides: Mapping[str, Any], file: str | None) -> Topology:
    version = _table("a topology", document).get("version", VERSION)
    if version not in (VERSION, str(VERSION)):
        raise QverdictError(
            f"this topology has version {version!r:.20}, and this qverdict reads version {VERSION}"
        )
    for key in document:
        if key not in _KEYS:
            raise QverdictError(unknown("topology key", key, _KEYS))
    defaults = _table("defaults", document.get("defaults", {}))
    with _within("defaults"):
        link_settings(defaults)
    entries = document.get("links")
    if not isinstance(entries, list | tuple) or not entries:
        raise QverdictError("a topology needs a list of links", remedy=_SHAPE)
    links: dict[tuple[str, str], LinkSettings] = {}
    for number, entry in enumerate(entries, 1):
        with _within(f"link {number}"):
            own = dict(_table("a link", entry))
            a, b = _ends(own.pop("ends", None))
            if (a, b) in links:
                raise QverdictError(f"{a} and {b} are linked already")
            link_settings(own)
            links[a, b] = link_settings(_overridden({**defaults, **own}, overrides))
    roles = _table("roles", document.get("roles", {}))
    nodes = sorted({node for ends in links for node in ends})
    for role, node in roles.items():
        if node not in nodes:
            raise QverdictError(f"role {role}: {unknown('node', node, nodes)}")
    memory = {}
    for node, size in _table("memory", document.get("memory", {})).items():
        if node not in nodes:
            raise QverdictError(f"memory: {unknown('node', node, nodes)}")
        with _within(f"node {node}"):
            memory[node] = checked("memory", size)
    name = document.get("name") or (Path(file).stem if file else "custom")
    if not isinstance(name, str):
        raise QverdictError(f"the name must be text, not {name!r:.60}")
    return Topology(name, links, roles, file, memory)


def _overridden(settings: dict[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    if "fidelity" in overrides:  # so that a fidelity of 1 is a perfect link on any topology
        settings.pop("fidelity_std", None)
    return {**settings, **overrides}


def _table(what: str, value: Any) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise QverdictError(f"{what} must be a table of keys and values, not {value!r:.60}")
    return value


def _ends(ends: Any) -> tuple[str, str]:
    named = isinstance(ends, list | tuple) and all(end and isinstance(end, str) for end in ends)
    if not named or len(ends) != 2 or ends[0] == ends[1]:
        found = "" if ends is None else f", not {ends!r:.60}"
        raise QverdictError(f"ends must name two different nodes{found}", remedy=_SHAPE)
    return min(ends), max(ends)


@contextmanager
def _within(part: str) -> Iterator[None]:
    try:
        yield
    except QverdictError as error:
        raise QverdictError(f"{part}: {error.message}", remedy=error.remedy) from None
