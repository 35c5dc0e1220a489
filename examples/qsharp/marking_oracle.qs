// Flip y where both qubits of x are 1.

operation Right(x : Qubit[], y : Qubit) : Unit {
    Controlled X(x, y);
}

// Right on every basis state, but it destroys a superposition.
operation Shortcut(x : Qubit[], y : Qubit) : Unit {
    if M(x[0]) == One {
        CNOT(x[1], y);
    }
}
