// An adder must be right on every input, not only on zeros.
// qverdict: equivalence=unitary
OPENQASM 2.0;
include "qelib1.inc";
gate half_adder a, b, carry {
  ccx a, b, carry;
  cx a, b;
}
qreg q[4];
half_adder q[0], q[1], q[3];
half_adder q[1], q[2], q[3];
cx q[0], q[1];
