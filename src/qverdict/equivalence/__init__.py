"""The logic view: are two circuits the same without noise, and if not, why?"""

from qverdict.equivalence.judge import judge_logic

__all__ = ["judge_logic"]
