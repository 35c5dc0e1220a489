"""Reference traces: one run of each core protocol on the default link."""

from __future__ import annotations

from pathlib import Path

from qverdict.network.manifest import entry, write_manifest
from qverdict.network.protocols import CORE
from qverdict.network.runner import run
from qverdict.network.trace.events import EXTENSION_VERSION, SCHEMA_VERSION


def write_corpus(folder: Path, seed: int) -> int:
    """Write the traces and their manifest, and return how many traces there are."""
    traces = []
    for app in CORE:
        path = folder / f"{app}.jsonl"
        run(app, seed=seed, out=path)
        traces.append({"app": app, "n_events": path.read_bytes().count(b"\n"), **entry(path)})
    write_manifest(
        folder,
        "qverdict-network-corpus",
        spec_version=SCHEMA_VERSION,
        extension_version=EXTENSION_VERSION,
        backend="reference",
        seed=seed,
        traces=traces,
    )
    return len(traces)
