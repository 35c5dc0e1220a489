// Prepare (|00> - |11>) / sqrt(2).
OPENQASM 3.0;
include "stdgates.inc";
qubit[2] q;
x q[0];
h q[0];
cx q[0], q[1];
