import pytest
from scripted_run import QNETBENCH, SAMPLE, needs_traces

from qverdict.network.characterize.signature import trace_signature
from qverdict.network.trace import read_trace


def test_the_sample_has_the_signature_worked_out_by_hand():
    # Demand comes at 0, 0 and 0.25 s, and the one request is open for half of the run.
    expected = {
        "request_cv": 1,
        "fano_factor": (5 / 20 - 0.15**2) / 0.15,
        "duty_cycle": 0.5,
        "msgs_per_pair": 3 / 4,
        "depth_per_pair": 2 / 4,
        "hard_deadline_fraction": 1,
        "median_time_allowed": 0.75,
        "n_parties": 3,
        "max_peers": 2,
    }
    signature = trace_signature(read_trace(SAMPLE))._asdict()
    assert {name: signature[name] for name in expected} == pytest.approx(expected)


@needs_traces
@pytest.mark.parametrize("app", ["bb84", "distributed_gate", "qkd", "secret_sharing"])
def test_a_qnetbench_trace_has_the_signature_that_qnetbench_gives_it(app):
    path = QNETBENCH / f"{app}.jsonl"
    events = [*pytest.importorskip("qnetbench.trace").read_trace(path)]
    expected = pytest.importorskip("qnetbench.characterize").characterize_trace(events).model_dump()
    signature = trace_signature(read_trace(path))._asdict()
    assert {name: signature[name] for name in expected} == pytest.approx(expected)
