import random

import pytest
from scripted_run import HEADER, SAMPLE, play

from qverdict.network.metrics import measure_trace
from qverdict.network.metrics.accumulator import Metrics
from qverdict.network.metrics.timeline import Timeline


def started():
    metrics = Metrics()
    metrics.start(HEADER)
    return metrics


def depth(messages):
    metrics = started()
    for t, src, dst, delay in messages:
        metrics.message(t, src, dst, 1, delay)
    return metrics.report().classical_depth


def test_the_frozen_sample_gives_the_figures_worked_out_by_hand():
    expected = {
        "sim_duration": 2,
        "pairs_requested": 2,
        "delivered_rate": 1,
        "qubit_rate": 1,
        "qubits_lost": 1,
        "mean_fidelity": 0.75,
        "fidelity_throughput": 1.5,
        "violations": {"fidelity": 1, "deadline": 1},
        "violation_rate": 1,
        "latency_p95": 0.975,
        "pair_age_mean": 0.125,
        "bytes_per_pair": 4,
        "app_success": False,
        "app_utility": 0.625,
    }
    report = measure_trace(SAMPLE).to_dict()
    assert {name: report[name] for name in expected} == expected


def test_each_tenant_has_its_own_report_and_its_own_chains():
    report = measure_trace(SAMPLE)
    gate, keys = report.tenants["gate"], report.tenants["keys"]
    assert (gate.app_utility, gate.n_delivered, gate.qubits_sent) == (1, 2, 0)
    assert (keys.app_utility, keys.n_delivered, keys.qubit_rate) == (0.25, 0, 1)
    assert (gate.classical_depth, keys.classical_depth, report.classical_depth) == (2, 1, 2)
    assert keys.payloads["alice"] == {"qber": 0.5}


def test_a_live_run_and_its_trace_agree():
    metrics = Metrics()
    play(metrics)
    assert metrics.report() == measure_trace(SAMPLE)


def test_a_run_with_no_events_has_zeros_and_no_success():
    report = started().report()
    assert (report.app_success, report.latency_p99, report.delivered_rate) == (False, 0, 0)


def test_the_mean_fidelity_of_a_long_run_counts_every_block():
    metrics = started()
    for k in range(150_000):
        metrics.qubit_sent(1.0, "a", "b", 0.9 if k < 100_000 else 0.6)
    assert metrics.report().mean_fidelity == pytest.approx(0.8, abs=1e-15)


@pytest.mark.parametrize("seed", range(20))
def test_depth_is_the_longest_chain_found_by_comparing_all_messages(seed):
    rng = random.Random(seed)
    delays = {(a, b): rng.randrange(4) for a in "abc" for b in "abc" if a != b}
    times = sorted(rng.randrange(30) for _ in range(40))
    messages = [(t, *link, delays[link]) for t in times for link in [rng.choice([*delays])]]
    chains = []
    for t, src, _, _ in messages:
        before = zip(messages, chains, strict=False)
        heard = [n for (sent, _, dst, delay), n in before if dst == src and sent + delay <= t]
        chains.append(1 + max(heard, default=0))
    assert depth(messages) == max(chains)


def test_with_no_delay_on_record_messages_that_cross_form_no_chain():
    assert depth([(0, "a", "b", None), (0, "b", "a", None)]) == 1
    assert depth([(0, "a", "b", None), (1e-6, "b", "a", None)]) == 2


def test_a_timeline_keeps_every_event_in_a_bounded_number_of_slices():
    timeline = Timeline()
    for t in range(4096):
        timeline.qubit_sent(t, "a", f"b{t % 20}", t / 4096)
    assert len(timeline.lanes) == 9
    assert sum(counts.total() for counts in timeline.lanes.values()) == 4096
    assert timeline.width == 4
    assert timeline.series["fidelity"][1] == (4, 22 / 4096, 4 / 4096, 7 / 4096)
