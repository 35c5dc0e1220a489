// Wrong: the last qubit is left out, so this balanced oracle looks constant.
OPENQASM 3.0;
include "stdgates.inc";
gate oracle x0, x1, x2, y { cx x2, y; }
qubit[3] q;
qubit target;
bit[3] c;
x target;
h target;
h q[0:1];
oracle q[0], q[1], q[2], target;
h q[0:1];
c = measure q;
