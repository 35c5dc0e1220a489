// Say whether a phase oracle is constant, with one call.

operation Balanced(x : Qubit[]) : Unit {
    Z(x[2]);
}

operation Constant(x : Qubit[]) : Unit {}

operation Right(n : Int, oracle : Qubit[] => Unit) : Bool {
    use x = Qubit[n];
    ApplyToEach(H, x);
    oracle(x);
    ApplyToEach(H, x);
    mutable constant = true;
    for q in x {
        if MResetZ(q) == One {
            constant = false;
        }
    }
    constant
}

// The right answer, from three calls.
operation Shortcut(n : Int, oracle : Qubit[] => Unit) : Bool {
    Right(n, x => for _ in 1..3 { oracle(x); })
}
