import math

import pytest
from qiskit import QuantumCircuit
from qiskit.providers.basic_provider import BasicSimulator

from qverdict import QverdictError
from qverdict.exercises import grade
from qverdict.noise.backends.protocol import Backend, BackendError, Samples


def program(gates, size=1, readout="c = measure q;"):
    head = 'OPENQASM 3.0;\ninclude "stdgates.inc";'
    return f"{head}\nqubit[{size}] q;\nbit[{size}] c;\n{gates}\n{readout}"


def biased(one):
    return program(f"ry({2 * math.asin(math.sqrt(one))!r}) q;")


def required(**ratios):
    return {"required_outcomes": [{"bitstring": k[1:], "min_ratio": r} for k, r in ratios.items()]}


ONE = required(b1=0.99) | {"forbidden_outcomes": ["0"]}
EVEN = required(b0=0.5, b1=0.5)
BELL = {
    "statevector_check": {
        "non_zero_amplitude_indices": [0, 3],
        "zero_amplitude_indices": [1, 2],
        "tolerance": 1e-6,
    }
}


class Scripted(Backend):
    settings = {}  # noqa: RUF012

    def __init__(self, counts):
        self.counts = counts

    def run(self, circuits, *, shots, seeds, budget):
        if self.counts is None:
            raise BackendError("it is down")
        return Samples([[self.counts]])


@pytest.mark.parametrize("sampled", [False, True])
@pytest.mark.parametrize(
    ("criteria", "source", "passed"),
    [
        (ONE, program("x q[0];"), True),
        (ONE, program(""), False),
        (required(b0=0.4, b1=0.4), program("h q[0];"), True),
        (BELL, program("h q[0]; cx q[0], q[1];", 2), True),
        (BELL, program("h q;", 2), False),
        (BELL, program("", 2), False),
    ],
)
def test_plain_answers_get_the_same_verdict_either_way(criteria, source, passed, sampled):
    result = grade(criteria, source, sampled=sampled)
    assert (result.passed, result.error, sum(result.counts.values())) == (passed, None, 1024)


@pytest.mark.parametrize("criteria", [{}, ONE, {"nonsense": 1}])
def test_an_invalid_submission_fails_at_its_place_whatever_the_criteria(criteria):
    result = grade(criteria, "not valid qasm")
    assert (result.passed, result.counts, result.diagnostics[0].line) == (False, {}, 1)
    assert result.error


def test_the_verdict_does_not_depend_on_the_shots():
    seeds = range(100)
    assert all(grade(EVEN, program("h q;"), seed=seed) for seed in seeds)
    assert not any(grade(EVEN, biased(0.53), seed=seed) for seed in seeds)
    assert not any(grade({"forbidden_outcomes": ["1"]}, biased(0.001), seed=s) for s in seeds)
    assert len({grade(EVEN, program("h q;"), seed=seed).counts["0"] for seed in seeds}) > 10


def test_the_slack_covers_rounding_and_no_more():
    assert grade(EVEN, program("ry(1.5708) q;"))
    assert grade({"forbidden_outcomes": ["0"]}, program("ry(3.1416) q;"))
    assert not grade(EVEN, biased(0.50001))
    assert grade({"required_outcomes": [{"bitstring": "1"}]}, biased(1e-9))
    assert not grade({"required_outcomes": [{"bitstring": "1"}]}, program("rx(2 * pi) q;"))


@pytest.mark.parametrize(("ones", "passed"), [(480, True), (479, False)])
def test_a_backend_is_judged_by_two_sigma_and_the_grade_says_so(ones, passed):
    # 512 - 2 * sqrt(1024 / 4) is 480.
    result = grade(required(b1=0.5), program("h q;"), backend=Scripted({0: 1024 - ones, 1: ones}))
    assert (result.passed, result.counts["1"], result.proved) == (passed, ones, False)
    assert "two-sigma" in str(result)


def test_a_qiskit_backend_keeps_the_bit_order():
    circuit = QuantumCircuit(2)
    circuit.x(0)
    assert grade(required(b01=1), circuit, backend=BasicSimulator()).counts == {"01": 1024}


def test_a_backend_that_fails_passes_nobody():
    result = grade(ONE, program("x q;"), backend=Scripted(None))
    assert (result.verdict, result.error) == ("INCONCLUSIVE", "the backend failed: it is down")


@pytest.mark.parametrize(
    ("criteria", "source", "mistake"),
    [
        ({"forbidden_outcomes": ["1"]}, program("x q;", 2), "wrong_width"),
        (required(b0=1), program("x q;", readout=""), "missing_measurement"),
        (required(b01=1), program("x q[1];", 2), "reversed_bit_order"),
        (BELL, program("h q;"), "wrong_width"),
        (BELL, program("h q[0]; c[0] = measure q[0]; cx q[0], q[1];", 2), "wrong_result"),
    ],
)
def test_no_criterion_is_met_by_default(criteria, source, mistake):
    assert [d.mistake for d in grade(criteria, source).diagnostics] == [mistake]


@pytest.mark.parametrize(
    ("criteria", "cause"),
    [
        ({}, "empty"),
        ({"required_outcomes": [], "statevector_check": {"tolerance": 0.1}}, "empty"),
        (required(b1=0), "empty"),
        (required(b0=0.6, b1=0.6), "add up to 1.2"),
        (required(b0=1, b1=None), "leave nothing"),
        (required(b0=0.1, b11=0.1), "differ in length"),
        (required(b0=0.1) | {"forbidden_outcomes": ["0"]}, "both required and forbidden"),
        ({"forbidden_outcomes": ["0", "1"]}, "every outcome"),
        (required(b0=50), "from 0 to 1"),
        (required(b0=math.nan), "from 0 to 1"),
        (required(b2=0.5), "not a string of 0 and 1"),
        ({"forbiden_outcomes": ["0"]}, "Did you mean"),
        (
            {"statevector_check": {k: [1] for k in list(BELL["statevector_check"])[:2]}},
            "both zero and not zero",
        ),
    ],
)
def test_criteria_that_decide_nothing_are_refused(criteria, cause):
    with pytest.raises(QverdictError, match=cause):
        grade(criteria, program("x q;"))
