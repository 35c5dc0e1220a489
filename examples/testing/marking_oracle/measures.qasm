// Wrong: every basis state gives the right bits, but superpositions collapse.
OPENQASM 3.0;
include "stdgates.inc";
qubit[2] q;
qubit target;
bit[2] c;
c = measure q;
if (c == 3) x target;
