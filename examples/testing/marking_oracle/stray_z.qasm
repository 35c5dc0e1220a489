// Wrong: every basis state gives the right bits, but some gain a sign.
OPENQASM 3.0;
include "stdgates.inc";
qubit[2] q;
qubit target;
z q[1];
ccx q[0], q[1], target;
