"""A warm check of a small exercise, beside loading, transpiling and sampling it with Qiskit.

Run: python benchmarks/grading.py. Times are CPU times, the least of several interleaved rounds.
"""

import sys
import time
from functools import partial

from qiskit import qasm3, transpile
from qiskit_aer import AerSimulator

from qverdict.exercises import grade

TARGET = 10
ROUNDS, REPEATS = 7, 10

HEAD = 'OPENQASM 3.0;\ninclude "stdgates.inc";\nqubit[2] q;\nbit[2] c;\n'
RIGHT = HEAD + "h q[0];\ncx q[0], q[1];\nc = measure q;\n"
WRONG = HEAD + "h q[0];\ncx q[1], q[0];\nc = measure q;\n"
CRITERIA = {
    "required_outcomes": [{"bitstring": b, "min_ratio": 0.5} for b in ("00", "11")],
    "forbidden_outcomes": ["01", "10"],
}
CASES = {
    "criteria, right answer": (CRITERIA, RIGHT),
    "criteria, wrong answer": (CRITERIA, WRONG),
    "bell-pair, right answer": ("bell-pair", RIGHT),
    "bell-pair, wrong answer and its diagnosis": ("bell-pair", WRONG),
}


def sample(simulator, source):
    circuit = transpile(qasm3.loads(source), simulator)
    return simulator.run(circuit, shots=1024).result().get_counts()


def seconds(job):
    start = time.process_time()
    for _ in range(REPEATS):
        job()
    return (time.process_time() - start) / REPEATS


def main():
    simulator, ratios = AerSimulator(), []
    for name, (exercise, source) in CASES.items():
        assert grade(exercise, source).passed == (source == RIGHT)
        jobs = partial(grade, exercise, source), partial(sample, simulator, source)
        rounds = [[seconds(job) for job in jobs] for _ in range(ROUNDS)]
        ours, theirs = map(min, zip(*rounds, strict=True))
        ratios.append(theirs / ours)
        print(f"{name:<42} {ours * 1e3:6.2f} ms, Qiskit {theirs * 1e3:6.1f} ms: {ratios[-1]:.0f}x")
    return min(ratios) < TARGET


if __name__ == "__main__":
    sys.exit(main())
