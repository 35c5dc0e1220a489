"""A weak test: counts in the Z basis cannot see a phase."""

from pathlib import Path

from qverdict.testing import assert_distribution


def test_the_two_qubits_agree():
    assert_distribution(Path(__file__).with_name("bell.qasm"), {"00": 0.5, "11": 0.5})
