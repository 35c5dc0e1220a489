"""Superdense coding: one shared pair lets one sent qubit carry two bits."""

from qverdict.network.api import Application, Demand, Outcome, Parameter

DEMAND = Demand(min_fidelity=0.9, latency_budget=0.01)


def alice(host):
    sent = []
    for _ in range(host.parameters["rounds"]):
        qubit = host.epr_socket("bob").pair(DEMAND)
        phase, flip = host.random.getrandbits(1), host.random.getrandbits(1)
        if phase:
            qubit.z()
        if flip:
            qubit.x()
        host.qsend("bob", qubit)
        sent.append((phase, flip))
    return sent


def bob(host):
    read = []
    for _ in range(host.parameters["rounds"]):
        kept = host.epr_socket("alice").pair(DEMAND)
        arrived = host.qrecv("alice")
        if arrived is None:  # the link lost it
            read.append(None)
            continue
        arrived.cx(kept)
        read.append((arrived.measure("X"), kept.measure("Z")))
    return read


def score(results, parameters):
    right = sum(a == b for a, b in zip(results["alice"], results["bob"], strict=True))
    share = right / parameters["rounds"]
    return Outcome(share > 0.5, share, figures={"right": right})


APPLICATION = Application(
    name="superdense",
    roles={"alice": alice, "bob": bob},
    parameters={"rounds": Parameter(200, minimum=1)},
    score=score,
    baseline=0.25,
)
