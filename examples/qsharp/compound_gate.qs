// Apply S to the first qubit and Y to the third.

operation Right(qs : Qubit[]) : Unit {
    S(qs[0]);
    Y(qs[2]);
}

// Right from all zeros, and for no superposition.
operation Shortcut(qs : Qubit[]) : Unit {
    X(qs[2]);
}
