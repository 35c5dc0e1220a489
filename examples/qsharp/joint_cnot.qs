// A CNOT from joint measurements and one-qubit gates.

operation Right(control : Qubit, target : Qubit) : Unit {
    use a = Qubit();
    H(a);
    let zz = Measure([PauliZ, PauliZ], [control, a]);
    let xx = Measure([PauliX, PauliX], [a, target]);
    let z = MResetZ(a);
    if xx == One {
        Z(control);
    }
    if zz != z {
        X(target);
    }
}

// The right operation, from a two-qubit gate.
operation Shortcut(control : Qubit, target : Qubit) : Unit {
    H(target);
    CZ(control, target);
    H(target);
}
