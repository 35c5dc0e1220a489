"""The mutant benchmark: our verdicts and three simpler tests, against Qiskit."""
