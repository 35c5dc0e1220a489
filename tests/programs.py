"""Small OpenQASM programs that the workflow's tests share."""

HEADER = 'OPENQASM 3.0;\ninclude "stdgates.inc";\n'
GHZ = (
    HEADER
    + """\
qubit[4] q;
bit[4] c;
h q[0];
cx q[0], q[1];
cx q[1], q[2];
cx q[2], q[3];
c = measure q;
"""
)
ADDED_LINE = 9


def ghz_with(statements: str) -> str:
    """Return GHZ with these statements on line `ADDED_LINE`, just before its measurements."""
    return GHZ.replace("c = measure", f"{statements}\nc = measure")


STRAY_Z = ghz_with("z q[2];")
PADDED = ghz_with("cx q[0], q[1]; " * 8)
EXTRA_HH = ghz_with("h q[1]; h q[1];")
# Qubit 1 is still 0 on line 5, so this changes the unitary and not the state.
DEAD_GATE = GHZ.replace("h q[0];", "z q[1];\nh q[0];")
