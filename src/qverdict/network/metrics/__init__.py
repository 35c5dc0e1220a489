"""The figures of a run, from its events alone."""

from qverdict.network.metrics.accumulator import measure_trace
from qverdict.network.metrics.report import RunReport

__all__ = ["RunReport", "measure_trace"]
