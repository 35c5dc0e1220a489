"""Distributed circuits: speed beside qnetbench, the partitioner, and what a lost gate does.

    python benchmarks/distributed.py [--peer PYTHON] [--every N]

PYTHON has qnetbench installed; by default it is this one. Times are CPU time in a fresh process,
the best of three. The exit status is 1 if a target is missed.
"""

import argparse
import os
import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace
from itertools import product
from random import Random

import qverdict as qv
from qverdict.network.distributed import families, prove, split
from qverdict.network.distributed.partition import cost, min_cut, round_robin

OURS = """
from qverdict.network import run
from qverdict.network.distributed import families
start = time.process_time()
pairs = run("dqc_ghz100").report.n_delivered
"""
THEIRS = """
from qnetbench import apps, circuits
from qnetbench.harness.runner import run_once
from qnetbench.metrics import compute_report
start = time.process_time()
pairs = compute_report(run_once(apps.register_app(apps.DQC(circuits.ghz(14))))).n_delivered
"""


def timed(python, script):
    """Return the seconds of the run and of the whole process, and the pairs used."""
    whole = f"import time\n{script}print(time.process_time() - start, time.process_time(), pairs)"
    env = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    outputs = (subprocess.check_output([python, "-c", whole], env=env) for _ in range(3))
    return min(tuple(map(float, output.split())) for output in outputs)


def beside_peer(peer):
    theirs, ours = timed(peer, THEIRS), timed(sys.executable, OURS)
    print(f"{'':22} {'run':>8} {'with imports':>13} {'pairs':>6}")
    for name, (run, whole, pairs) in (
        ("qnetbench dqc_ghz14", theirs),
        ("qverdict dqc_ghz100", ours),
    ):
        print(f"{name:22} {run:7.3f}s {whole:12.3f}s {pairs:6.0f}")
    return ours[0] < theirs[0]


def beside_brute_force():
    print("\ngates cut, 40 random circuits  round robin  min_cut  brute force  optimal")
    for width, nodes in ((12, 2), (9, 3), (8, 4)):
        every = product(range(nodes), repeat=width - 1)
        even = [h for h in ((0, *h) for h in every) if set(Counter(h).values()) == {width // nodes}]
        even = [homes for homes in even if list(dict.fromkeys(homes)) == list(range(nodes))]
        cuts = []
        for random in map(Random, range(40)):
            nets = Counter(tuple(sorted(random.sample(range(width), 2))) for _ in range(3 * width))
            found = round_robin(range(width), nodes), min_cut(range(width), nets, nodes)
            cuts.append([*(cost(nets, h) for h in found), min(cost(nets, h) for h in even)])
        dealt, ours, best = (sum(column) / len(cuts) for column in zip(*cuts, strict=True))
        hits = sum(row[1] == row[2] for row in cuts)
        print(f"{width:2} qubits on {nodes} nodes {dealt:21.2f} {ours:8.2f} {best:12.2f} {hits:8}")
        yield ours <= 1.02 * best


def wide():
    print("\npairs on 4 nodes  round robin  min_cut  and shared  proof")
    for family in ("ghz", "hea", "iqp", "random", "qft"):
        circuit = families.workload(name := f"dqc_{family}100").circuit
        dealt = split(circuit, nodes=4, partition="round_robin", share=False).pairs
        cut, shared = split(circuit, nodes=4, share=False).pairs, split(circuit, nodes=4)
        start = time.process_time()
        same = prove(shared).same
        print(f"{name:16} {dealt:12} {cut:8} {shared.pairs:11}  {time.process_time() - start:.2f}s")
        yield same


def removals(every):
    print("\none remote gate or correction removed, in unitary mode")
    for name, how in (
        *((f"dqc_{family}4", {"partition": "round_robin"}) for family in ("ghz", "qft", "random")),
        ("dqc_ghz100", {"nodes": 4}),
    ):
        result = split(families.workload(name).circuit, share="nodes" in how, **how)
        ops, width = result.circuit.ops, result.original.num_qubits
        remote = [(op.name == "cx" and op.qubits[0] >= width) or op.name == "if" for op in ops]
        verdicts = Counter(
            str(qv.compare(result.original, wrong, equivalence="unitary", noise=False).verdict)
            for k in [k for k in range(len(ops)) if remote[k]][::every]
            for wrong in [replace(result.circuit, ops=ops[:k] + ops[k + 1 :])]
        )
        print(f"{name:16} {dict(verdicts)}", flush=True)
        yield set(verdicts) == {"LOGIC_BUG"}


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--peer", default=sys.executable, metavar="PYTHON")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="try each Nth removal")
    options = parser.parse_args()
    if subprocess.run([options.peer, "-c", "import qnetbench"], capture_output=True).returncode:
        parser.error("install qnetbench, or name a Python that has it with --peer")
    met = [beside_peer(options.peer), *beside_brute_force(), *wide(), *removals(options.every)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
