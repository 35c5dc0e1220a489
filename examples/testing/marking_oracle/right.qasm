// Flip the target if both inputs are 1.
OPENQASM 3.0;
include "stdgates.inc";
qubit[2] q;
qubit target;
ccx q[0], q[1], target;
