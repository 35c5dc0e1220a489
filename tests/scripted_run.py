"""A small network run, written out by hand, that uses every kind of event and every field."""

from pathlib import Path

import pytest
from shared_data import CIRCUITS

from qverdict.network.api import Demand
from qverdict.network.trace import Header, write_trace

SAMPLE = Path(__file__).parent / "samples" / "network-trace-v1.jsonl"
QNETBENCH = CIRCUITS.parent / "network" / "traces"
needs_traces = pytest.mark.skipif(
    not QNETBENCH.is_dir(), reason="qnetbench's traces in ../shared are absent"
)
HEADER = Header("mix", "reference", "policy:edf", "line3", 7, "1.0.0", {"rounds": 2})


def play(sink):
    sink.start(HEADER)
    gate, keys = sink.tenant("gate"), sink.tenant("keys")
    gate.requested(0.0, 0, "a", "c", 2, Demand(min_fidelity=0.85, deadline=0.75, priority=2))
    keys.qubit_sent(0.0, "a", "b", 0.75)
    keys.qubit_sent(0.25, "a", "b", 0.75, True)
    gate.delivered(0.5, 0, 0.875, 0.5, 0.0, ("a", "b", "c"))
    gate.delivered(1.0, 0, 0.625, 1.0, 0.25, ("a", "b", "c"))
    gate.violated(1.0, 0, "fidelity")
    gate.violated(1.0, 0, "deadline")
    gate.measured(1.0, "a", "X", 1)
    gate.message(1.0, "a", "c", 2, 0.25)
    gate.message(1.25, "c", "a", 1, 0.25)
    keys.message(1.5, "a", "b", 5, 0.25)
    gate.outcome(2.0, "alice", "a", True, 1.0, {"correct": 2})
    gate.outcome(2.0, "bob", "c", True, 1.0, {})
    keys.outcome(2.0, "alice", "a", False, 0.0, {"qber": 0.5})
    keys.outcome(2.0, "bob", "b", False, 0.5, {})


def written(path, script=play):
    with write_trace(path) as sink:
        script(sink)
    return path
