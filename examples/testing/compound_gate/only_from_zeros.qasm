// Wrong: S does nothing to |0>, so leaving it out shows only on other inputs.
OPENQASM 3.0;
include "stdgates.inc";
qubit[3] q;
y q[2];
