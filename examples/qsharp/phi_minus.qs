// Prepare (|00> - |11>) / sqrt(2).

operation Right(qs : Qubit[]) : Unit {
    H(qs[0]);
    Z(qs[0]);
    CNOT(qs[0], qs[1]);
}

// The same counts, and the wrong sign.
operation Shortcut(qs : Qubit[]) : Unit {
    H(qs[0]);
    CNOT(qs[0], qs[1]);
}
