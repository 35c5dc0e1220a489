"""Traces: the events of a run, and the JSON Lines file that holds them.

A run emits into a `Sink`: `write_trace` gives one, and `qverdict.network.metrics.Metrics` is
another. `read_trace` gives the events back, and `replay` passes them to a sink again.
"""

from qverdict.network.trace.events import (
    Delivered,
    Header,
    Measured,
    Message,
    Outcome,
    QubitSent,
    Requested,
    Violated,
)
from qverdict.network.trace.reader import read_trace, replay
from qverdict.network.trace.sink import Sink, Tee
from qverdict.network.trace.writer import write_trace

__all__ = [
    "Delivered",
    "Header",
    "Measured",
    "Message",
    "Outcome",
    "QubitSent",
    "Requested",
    "Sink",
    "Tee",
    "Violated",
    "read_trace",
    "replay",
    "write_trace",
]
