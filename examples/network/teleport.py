"""Teleportation. Round k sends RY(kπ/4)|0>, which Bob undoes and reads."""

from math import pi

from qverdict.network.api import Application, Outcome, Parameter


def alice(host):
    pairs, channel = host.epr_socket("bob"), host.classical_socket("bob")
    for k in range(host.parameters["rounds"]):
        half = pairs.pair()
        qubit = host.qubit()
        qubit.ry(k * pi / 4)
        qubit.cx(half)
        channel.send([qubit.measure("X"), half.measure()])


def bob(host):
    pairs, channel = host.epr_socket("alice"), host.classical_socket("alice")
    right, rounds = 0, host.parameters["rounds"]
    for k in range(rounds):
        half = pairs.pair()
        phase, flip = channel.recv()
        if flip:
            half.x()
        if phase:
            half.z()
        half.ry(-k * pi / 4)
        right += half.measure() == 0
    return Outcome(right > 0.8 * rounds, right / rounds)


APPLICATION = Application(
    name="teleport",
    roles={"alice": alice, "bob": bob},
    parameters={"rounds": Parameter(32, minimum=1)},
    score=lambda results, _: results["bob"],
)
