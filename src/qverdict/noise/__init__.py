"""The noise view: is the edited circuit noticeably noisier, and because of which edit?"""

from qverdict.noise.judge import judge_noise
from qverdict.noise.model import LocalNoise
from qverdict.noise.naive import naive_test
from qverdict.noise.result import NaiveResult, NoiseResult

__all__ = ["LocalNoise", "NaiveResult", "NoiseResult", "judge_noise", "naive_test"]
