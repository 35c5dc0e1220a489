// A CNOT is still a CNOT under the name of a measurement.
OPENQASM 3.0;
include "stdgates.inc";
def measure_zz(qubit a, qubit b) {
    cx a, b;
}
qubit[2] q;
measure_zz(q[0], q[1]);
