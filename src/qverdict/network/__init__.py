"""Quantum-network protocols, and an engine that runs them. Protocols import `network.api`.

    run(application, *, seed=0, rounds=None, parameters=None, fidelity=None, fidelity_std=None,
        latency=None, loss=None, buffer=None, coherence=None, pair_age=None, topology=None,
        out=None) -> Result

`application` is an `Application`, a name in `protocols` or a path to a .py file. The default link
has fidelity 0.95 ± 0.01; a fidelity that is given has no spread unless `fidelity_std` is too. So
`fidelity=1` is a perfect link, and `fidelity=0.25` turns pairs and sent qubits into pure noise.
A `Result` has `app_success`, `app_utility`, `outcomes` (an `Outcome` for each role) and `report`
(the metrics of its trace).
"""
