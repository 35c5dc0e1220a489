"""Traces: the events of a run, and the JSON Lines file that holds them.

A run emits into a `Sink`, which `write_trace` gives. `read_trace` gives the events back.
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
from qverdict.network.trace.reader import read_trace
from qverdict.network.trace.sink import Sink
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
    "Violated",
    "read_trace",
    "write_trace",
]
