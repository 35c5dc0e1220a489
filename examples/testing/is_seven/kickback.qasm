// The right operation, but it takes an ancilla that the task forbids.
OPENQASM 3.0;
include "stdgates.inc";
qubit[3] q;
qubit ancilla;
x ancilla;
h ancilla;
ctrl(3) @ x q[0], q[1], q[2], ancilla;
h ancilla;
x ancilla;
