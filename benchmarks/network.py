"""The network engine beside qnetbench on the same work, and how it scales.

    python benchmarks/network.py [--peer PYTHON] [--repeats N] [--skip-million]

PYTHON has qnetbench installed; by default it is this one. Each measurement is CPU time in a fresh
process, imports aside, and the best of the repeats. The exit status is 1 if a target is missed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SCALE = 10
TARGETS = {"qkd": 10, "suite": 8}


def workloads():
    """Return runs as (protocol, parameters, seed), under the names that both tools use."""
    from qverdict.network.protocols import CORE, find

    suite = []
    for name in CORE:
        declared, count = find(name).parameters, find(name).count
        # qnetbench's circuits have no size to set, and its broadcast fails past 255 rounds.
        if name.startswith("dqc_") or name == "anonymous_transmission":
            suite += [(name, {}, seed) for seed in range(SCALE)]
        else:
            sizes = {count, "control_rounds"} & set(declared)
            suite.append((name, {key: SCALE * declared[key].default for key in sizes}, 0))
    return {"qkd": [("qkd", {"rounds": 20_000}, 0)], "suite": suite}


def ours(runs):
    from qverdict.network import run
    from qverdict.network.protocols import find

    for name, _, _ in runs:
        find(name)
    return lambda name, sizes, seed, out: run(name, parameters=sizes, seed=seed, out=out).report


def qnetbench(runs):
    from qnetbench.harness.runner import run_once
    from qnetbench.metrics import compute_report
    from qnetbench.trace import write_trace

    def once(name, sizes, seed, out):
        events = run_once(name, cfg=sizes, seed=seed)
        if out:
            write_trace(out, events)
        return compute_report(events)

    return once


def batch(runs):
    from qverdict.network import run
    from qverdict.network.api import Application, Outcome

    def once(name, sizes, seed, out):
        def party(host):
            socket = host.epr_socket("bob" if host.role == "alice" else "alice")
            for half in socket.request(sizes["pairs"]):
                half.measure("X")
            return Outcome(True, 1)

        return run(Application(name=name, roles={"alice": party, "bob": party})).report

    once("warm", {"pairs": 100}, 0, None)
    return once


def work():
    """The child's part: do the runs named on standard input, and print what they cost."""
    import resource

    if hasattr(os, "sched_setaffinity"):  # qnetbench's threads cost it less on one core
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    tool, runs, traced = json.load(sys.stdin)
    once = {"ours": ours, "qnetbench": qnetbench, "batch": batch}[tool](runs)
    cost = {"seconds": 0.0, "units": 0, "trace": 0}
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "trace.jsonl") if traced else None
        for name, sizes, seed in runs:
            start = time.process_time()
            report = once(name, sizes, seed, out)
            cost["seconds"] += time.process_time() - start
            cost["units"] += report.n_delivered + report.qubits_sent
            cost["trace"] += out.stat().st_size if out else 0
    unit = 1 if sys.platform == "darwin" else 1024
    print(json.dumps(cost | {"peak": unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss}))


def measure(tool, runs, *, python=sys.executable, traced=False):
    done = subprocess.run(
        [python, __file__, "--worker"],
        input=json.dumps([tool, runs, traced]),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
        env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
    )
    return json.loads(done.stdout)


def best(costs):
    return min(costs, key=lambda cost: cost["seconds"])


def beside_peer(peer, repeats):
    print(f"{'work':16} {'pairs and qubits':>18} {'qnetbench':>10} {'qverdict':>9} {'ratio':>6}")
    for name, runs in workloads().items():
        for traced in (False, True):
            theirs, mine = [], []
            for _ in range(repeats):  # in turns, so that both meet the same load
                theirs.append(measure("qnetbench", runs, python=peer, traced=traced))
                mine.append(measure("ours", runs, traced=traced))
            theirs, mine = best(theirs), best(mine)
            ratio = theirs["seconds"] / mine["seconds"]
            print(
                f"{name + ' + trace' * traced:16} {theirs['units']:9,}{mine['units']:9,} "
                f"{theirs['seconds']:9.2f}s {mine['seconds']:8.2f}s {ratio:6.1f}"
            )
            yield ratio >= TARGETS[name]


def one_request(repeats):
    print(f"\n{'pairs at once':16} microseconds a pair")
    each = []
    for pairs in (250, 1_000, 4_000, 16_000):
        cost = best(measure("batch", [("batch", {"pairs": pairs}, 0)]) for _ in range(repeats))
        each.append(cost["seconds"] / pairs)
        print(f"{pairs:<16,} {each[-1] * 1e6:.1f}")
    return each[-1] < 3 * each[0]  # a quadratic cost would make this 64


def streaming():
    print(f"\n{'rounds of qkd':16} {'time':>7} {'trace':>8} {'peak memory':>12}")
    costs = []
    for rounds in (10_000, 1_000_000):
        costs.append(cost := measure("ours", [("qkd", {"rounds": rounds}, 0)], traced=True))
        print(
            f"{rounds:<16,} {cost['seconds']:6.1f}s {cost['trace'] / 1e6:5.0f} MB "
            f"{cost['peak'] / 1e6:9.0f} MB"
        )
    return costs[1]["peak"] - costs[0]["peak"] < costs[1]["trace"] / 10


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--peer", default=sys.executable, metavar="PYTHON")
    parser.add_argument("--repeats", type=int, default=3, metavar="N")
    parser.add_argument("--skip-million", action="store_true")
    parser.add_argument("--worker", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.worker:
        return work()
    if subprocess.run([options.peer, "-c", "import qnetbench"], capture_output=True).returncode:
        parser.error("install qnetbench, or name a Python that has it with --peer")
    met = [*beside_peer(options.peer, options.repeats), one_request(options.repeats)]
    met.append(options.skip_million or streaming())
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
