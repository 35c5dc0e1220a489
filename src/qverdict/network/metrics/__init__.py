"""The figures of a run, from its events alone."""

from qverdict.network.metrics.accumulator import Metrics, measure_trace
from qverdict.network.metrics.report import RoleResult, RunReport

__all__ = ["Metrics", "RoleResult", "RunReport", "measure_trace"]
