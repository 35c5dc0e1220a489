"""A circuit with a known output, run on two nodes: even qubits at Alice and odd ones at Bob."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qverdict.network.api import Application, Demand, Host, Outcome
from qverdict.network.protocols.parts.scores import share
from qverdict.network.protocols.parts.settings import least_fidelity, repetitions, seconds
from qverdict.network.protocols.parts.steps import connect, control_cnot, exchange, target_cnot


class Gate(NamedTuple):
    name: str
    """One of x, z, h, rz and cx."""
    qubits: tuple[int, ...]
    angle: float = 0.0


def inverse(gates: Sequence[Gate]) -> list[Gate]:
    return [gate._replace(angle=-gate.angle) for gate in reversed(gates)]


def twisted_mirror(gates: Sequence[Gate], paulis: str) -> tuple[list[Gate], list[int]]:
    """Return the circuit, a layer of Paulis and the way back, with the bits that all this gives.

    A plain mirror returns to zero even if every CNOT is left out. Here the output is the Pauli
    layer as the gates have spread it (Proctor et al., 2022), so each of them matters.
    """
    x = [int(pauli in "XY") for pauli in paulis]
    z = [int(pauli in "ZY") for pauli in paulis]
    whole = [*gates]
    whole += [Gate("x", (q,)) for q, bit in enumerate(x) if bit]
    whole += [Gate("z", (q,)) for q, bit in enumerate(z) if bit]
    for gate in inverse(gates):
        first, last = gate.qubits[0], gate.qubits[-1]
        if gate.name == "h":
            x[first], z[first] = z[first], x[first]
        elif gate.name == "cx":
            x[last] ^= x[first]
            z[first] ^= z[last]
        # An X on its way past reverses a rotation about Z.
        whole.append(gate._replace(angle=-gate.angle) if x[first] else gate)
    return whole, x


def _layers(gates: Sequence[Gate], width: int) -> Iterator[int]:
    """Yield the earliest layer for each gate, from 1."""
    depth = [0] * width
    for gate in gates:
        layer = 1 + max(depth[q] for q in gate.qubits)
        for q in gate.qubits:
            depth[q] = layer
        yield layer


def _run_part(
    host: Host, part: Sequence[tuple[Gate, int]], places: Sequence[int]
) -> dict[int, int]:
    pairs, channel = connect(host)
    start, given = host.now(), host.parameters
    held = {place: host.qubit() for place in places}
    for (name, qubits, angle), layer in part:
        first, last = qubits[0], qubits[-1]
        if name == "rz":
            held[first].rz(angle)
        elif name != "cx":
            getattr(held[first], name)()
        elif first in held and last in held:
            held[first].cx(held[last])
        else:
            demand = Demand(
                min_fidelity=given["min_fidelity"],
                deadline=start + layer * given["layer_budget"],
                staleness_tolerance=0.001,
            )
            if first in held:
                control_cnot(held[first], pairs.pair(demand), channel)
            else:
                target_cnot(held[last], pairs.pair(demand), channel)
    return {place: qubit.measure() for place, qubit in held.items()}


def split_circuit(
    name: str, summary: str, gates: Sequence[Gate], output: Sequence[int]
) -> Application:
    """Make the protocol whose utility is the share of qubits that read as in `output`."""
    layered = list(zip(gates, _layers(gates, len(output)), strict=True))

    def node(host: Host) -> Outcome:
        side = host.roles.index(host.role)
        places = range(side, len(output), 2)
        part = [step for step in layered if any(q in places for q in step[0].qubits)]
        right = bytearray()
        for _ in range(host.parameters["rounds"]):
            right.extend(bit == output[q] for q, bit in _run_part(host, part, places).items())
        return share(map(bool, right + exchange(connect(host)[1], right)))

    return Application(
        name=name,
        summary=summary,
        roles={"alice": node, "bob": node},
        parameters={
            "rounds": repetitions(1, "runs of the circuit"),
            "min_fidelity": least_fidelity(0.9),
            "layer_budget": seconds(0.01, "The time that each layer adds to the deadline"),
        },
        baseline=0.5,
    )
