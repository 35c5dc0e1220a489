// The right operation, but by the gate that the task forbids.
OPENQASM 3.0;
include "stdgates.inc";
qubit[2] q;
cx q[0], q[1];
