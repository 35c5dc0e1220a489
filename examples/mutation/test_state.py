"""A strong test: the two stabilizers leave only one state."""

from pathlib import Path

from qverdict.testing import assert_state


def test_the_state_is_phi_plus():
    assert_state(Path(__file__).with_name("bell.qasm"), ["ZZ", "XX"])
