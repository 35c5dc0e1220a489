"""Traces: the events of a run, and the JSON Lines file that holds them.

An engine emits into a `Sink`. It is given one like this (the last three names follow shortly):

    metrics = Metrics()                      # qverdict.network.metrics; a Sink
    with write_trace(path) as writer:        # a Sink; the file appears only if the block ends well
        engine.run(Tee(metrics, writer))     # sink.start(Header(...)), then the events
    report = metrics.report()                # a RunReport: .app_utility, .roles, .as_dict(), ...

`qverdict.report.network.run` has `run_text(report)` and `run_json(report, **more_fields)`.
"""

from qverdict.network.trace.events import Header
from qverdict.network.trace.sink import Sink, Tee

__all__ = ["Header", "Sink", "Tee"]
