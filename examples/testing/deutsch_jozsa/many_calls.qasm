// The right answer, after 101 calls of the oracle.
OPENQASM 3.0;
include "stdgates.inc";
gate oracle x0, x1, x2, y { cx x2, y; }
qubit[3] q;
qubit target;
bit[3] c;
for int i in [1:100] {
    oracle q[0], q[1], q[2], target;
}
x target;
h target;
h q;
oracle q[0], q[1], q[2], target;
h q;
c = measure q;
