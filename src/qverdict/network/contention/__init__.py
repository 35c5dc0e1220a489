"""Several applications on one network: scenarios, their scores, and the ranking of policies."""

from qverdict.network.contention.score import score_trace

__all__ = ["score_trace"]
