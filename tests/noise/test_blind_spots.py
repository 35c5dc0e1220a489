import pytest
from qiskit_aer.noise import NoiseModel, depolarizing_error

import qverdict as qv

GHZ = "qubit[3] q; bit[3] c; h q[0]; cx q[0], q[1]; cx q[1], q[2]; {} c = measure q; {}"
PADDING = "for int i in [1:16] { cx q[1], q[2]; }"


def qasm(text):
    return qv.loads('OPENQASM 3.0; include "stdgates.inc";\n' + text)


def test_shots_see_noise_in_bits_whose_qubits_are_then_reset():
    golden, edited = (qasm(GHZ.format(extra, "reset q;")) for extra in ("", PADDING))
    assert qv.compare(golden, edited, shots=4000).verdict == "NOISE_REGRESSION"


@pytest.mark.parametrize(("gate", "width"), [("cz", 2), ("ecr", 2), ("rzz", 2), ("u", 1)])
def test_a_noise_model_charges_whichever_gate_carries_its_error(gate, width):
    model = NoiseModel()
    model.add_all_qubit_quantum_error(depolarizing_error(0.02, width), gate)
    padding = PADDING if width == 2 else "for int i in [1:16] { sx q[1]; }"
    golden, edited = (qasm(GHZ.format(extra, "")) for extra in ("", padding))
    report = qv.compare(golden, edited, qv.QiskitBackendAdapter(model), shots=4000, seeds=1)
    assert report.verdict == "NOISE_REGRESSION"
    assert "cx" in model.basis_gates


@pytest.mark.parametrize(
    ("gate", "angles"), [("h", "pi/2, 0, pi"), ("s", "0, 0, pi/2"), ("x", "pi, 0, pi")]
)
@pytest.mark.parametrize("width", [1, 40])
def test_a_gate_spelt_with_u_costs_what_the_librarys_does(gate, angles, width):
    start = f"qubit[{width}] q; h q; for int i in [1:{width - 1}] {{ cx q[0], q[i]; }}"
    golden, edited = (qasm(f"{start} {step} q;") for step in (gate, f"U({angles})"))
    noise = qv.compare(golden, edited).to_dict()["noise"]
    assert noise["edited_error"] == pytest.approx(noise["golden_error"])


def test_bits_that_only_steer_do_not_dilute_the_shots():
    text = """qubit[3] q; bit[2] c; h q[1]; cx q[1], q[2]; cx q[0], q[1]; h q[0]; {}
    c = measure q[0:1]; if (c[1]) x q[2]; if (c[0]) z q[2];"""
    golden, edited = (qasm(text.format(extra)) for extra in ("", PADDING))
    assert qv.compare(golden, edited, shots=4000).verdict == "NOISE_REGRESSION"
