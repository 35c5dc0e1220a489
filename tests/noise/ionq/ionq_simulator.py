"""What the loopback service does with a circuit in IonQ's JSON. It shares no code with qverdict."""

from functools import reduce

import numpy as np

RATES = {
    "forte-1": (2.7e-4, 4.9e-3),
    "forte-enterprise-1": (2.7e-4, 4.9e-3),
    "aria-1": (5e-4, 1.33e-2),
    "aria-2": (6.6e-4, 1.86e-2),
}
"""Depolarizing noise after each one- and two-qubit gate, near IonQ's published figures."""

ONE = np.eye(2, dtype=complex)
X, Y, Z = np.array([[[0, 1], [1, 0]], [[0, -1j], [1j, 0]], [[1, 0], [0, -1]]])
V = np.array([[1 + 1j, 1 - 1j], [1 - 1j, 1 + 1j]]) / 2
FIXED = {
    "x": X,
    "y": Y,
    "z": Z,
    "h": (X + Z) / np.sqrt(2),
    "s": np.diag([1, 1j]),
    "si": np.diag([1, -1j]),
    "t": np.diag([1, np.exp(0.25j * np.pi)]),
    "ti": np.diag([1, np.exp(-0.25j * np.pi)]),
    "v": V,
    "vi": V.conj(),
    "swap": np.eye(4, dtype=complex)[[0, 2, 1, 3]],
}
AXES = {"rx": X, "ry": Y, "rz": Z, "xx": np.kron(X, X), "yy": np.kron(Y, Y), "zz": np.kron(Z, Z)}


class RefusedError(Exception):
    """The request is not valid."""


def turn(axis, angle):
    return np.cos(angle / 2) * np.eye(len(axis)) - 1j * np.sin(angle / 2) * axis


def equator(phase):
    if not -1 <= phase <= 1:
        raise RefusedError("a phase must lie between -1 and 1")
    return np.cos(2 * np.pi * phase) * X + np.sin(2 * np.pi * phase) * Y


def native_gate(gate, model):
    """Return the qubits, most significant first, and the matrix."""
    name = gate["gate"]
    if name in ("gpi", "gpi2"):
        axis = equator(gate["phase"])
        return [gate["target"]], axis if name == "gpi" else turn(axis, np.pi / 2)
    if name not in {"aria": ["ms"], "forte": ["zz"], "ideal": ["ms", "zz"]}[model.split("-")[0]]:
        raise RefusedError(f"{name} is not a native gate of {model}")
    if not 0 <= gate["angle"] <= 0.25:
        raise RefusedError("an angle must lie between 0 and 0.25")
    axis = AXES["zz"] if name == "zz" else np.kron(*map(equator, gate["phases"]))
    return gate["targets"], turn(axis, 2 * np.pi * gate["angle"])


def abstract_gate(gate):
    name, controls = gate["gate"], gate.get("controls", [])
    if name in AXES:
        target = turn(AXES[name], gate["rotation"])
    elif name in FIXED and "rotation" not in gate:
        target = FIXED[name]
    else:
        raise RefusedError(f"{gate} is not an abstract gate")
    whole = np.eye(len(target) << len(controls), dtype=complex)
    whole[-len(target) :, -len(target) :] = target
    return [*controls, *gate["targets"]], whole


def optimised(gates, negligible):
    """Merge neighbours on the same qubits, and drop what comes to nothing, again and again."""
    kept = []
    for qubits, matrix in gates:
        touching = (k for k in reversed(range(len(kept))) if set(kept[k][0]) & set(qubits))
        last = next(touching, None)
        if last is not None and kept[last][0] == qubits:
            merged = matrix @ kept[last][1]
            if np.allclose(merged, merged[0, 0] * np.eye(len(merged)), atol=negligible):
                del kept[last]
                continue
            if len(qubits) == 1:
                kept[last] = qubits, merged
                continue
        kept.append((qubits, matrix))
    return kept


def act(tensor, matrix, axes):
    count = len(axes)
    moved = np.tensordot(matrix.reshape((2,) * 2 * count), tensor, (range(count, 2 * count), axes))
    return np.moveaxis(moved, range(count), axes)


def probabilities(gates, rates=None):
    """Return {outcome: probability}, with qubit 0 least significant."""
    used = sorted({q for qubits, _ in gates for q in qubits})
    n = len(used)
    state = np.zeros((2,) * (2 * n if rates else n), dtype=complex)
    state[(0,) * state.ndim] = 1
    for qubits, matrix in gates:
        axes = [used.index(q) for q in qubits]
        if rates is None:
            state = act(state, matrix, axes)
            continue
        # A Toffoli takes six entangling gates, and a swap three.
        cost = 6 if len(axes) > 2 else 3 if np.array_equal(matrix, FIXED["swap"]) else 1
        survives = (1 - rates[len(axes) > 1]) ** cost
        flat = np.eye(len(matrix)).ravel()
        channel = survives * np.kron(matrix, matrix.conj())
        channel += (1 - survives) * np.outer(flat, flat) / len(matrix)
        state = act(state, channel, axes + [n + axis for axis in axes])
    weights = np.diag(state.reshape(2**n, -1)).real if rates else abs(state.ravel()) ** 2
    outcomes = reduce(np.add.outer, [np.array([0, 1 << q]) for q in used], np.array(0)).ravel()
    return dict(zip(outcomes.tolist(), (weights.clip(0) / weights.sum()).tolist(), strict=True))
