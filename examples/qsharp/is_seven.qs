// Negate |111>, with no extra qubit.

operation Right(x : Qubit[]) : Unit is Adj + Ctl {
    Controlled Z(x[0..1], x[2]);
}

// The right operation, by kickback from an ancilla.
operation Shortcut(x : Qubit[]) : Unit is Adj + Ctl {
    use minus = Qubit();
    within {
        X(minus);
        H(minus);
    } apply {
        Controlled X(x, minus);
    }
}
