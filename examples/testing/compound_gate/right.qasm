// S on q[0], nothing on q[1], and Y on q[2].
OPENQASM 3.0;
include "stdgates.inc";
qubit[3] q;
t q[0];
t q[0];
y q[2];
