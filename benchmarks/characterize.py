"""Time `net characterize` against qnetbench's, in processor time, in one run.

python benchmarks/characterize.py [APP ...] [--seeds 32]

Ours also measures a rate curve and gives intervals, and all of that is counted.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

from qnetbench.characterize import characterize_app

from qverdict.network.characterize.profile import profile_all
from qverdict.network.characterize.sweeps import Study

# One of each kind: keys from pairs, sent qubits, a state, a gate, many parties and a circuit.
SUBSET = ["qkd", "bb84", "teleportation", "distributed_gate", "secret_sharing", "dqc_qft4"]


def ours(app: str, seeds: int) -> float | None:
    [profile] = profile_all([app], Study(seeds=range(seeds), coherence=0.001), jobs=1)
    return profile.signature()["fidelity_threshold"]


def theirs(app: str, seeds: int) -> float | None:
    return characterize_app(app, seeds=range(seeds))[0].fidelity_threshold


def timed(work: Callable[[], float | None]) -> tuple[float, str]:
    start = time.process_time()
    threshold = work()
    return time.process_time() - start, "none" if threshold is None else f"{threshold:.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", nargs="*", default=SUBSET)
    parser.add_argument("--seeds", type=int, default=32)
    options = parser.parse_args()
    for side in (ours, theirs):  # so that neither is charged for its imports
        side("distributed_gate", 2)
    print(f"{'':26}{'qverdict':>10}{'qnetbench':>11}{'ratio':>7}   fidelity thresholds")
    our_total = their_total = 0.0
    for app in options.apps:
        our_time, our_answer = timed(partial(ours, app, options.seeds))
        their_time, their_answer = timed(partial(theirs, app, options.seeds))
        our_total, their_total = our_total + our_time, their_total + their_time
        row = f"{app:26}{our_time:8.2f} s{their_time:9.2f} s{their_time / our_time:7.1f}"
        print(f"{row}   {our_answer}, {their_answer}", flush=True)
    print(f"{'all':26}{our_total:8.2f} s{their_total:9.2f} s{their_total / our_total:7.1f}")


if __name__ == "__main__":
    main()
