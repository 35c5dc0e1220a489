// CNOT onto a target in |0>, from one joint measurement.
OPENQASM 3.0;
include "stdgates.inc";
def measure_zz(qubit a, qubit b) -> bit {
    cx a, b;
    bit parity = measure b;
    cx a, b;
    return parity;
}
qubit[2] q;
bit odd;
h q[1];
odd = measure_zz(q[0], q[1]);
if (odd) x q[1];
