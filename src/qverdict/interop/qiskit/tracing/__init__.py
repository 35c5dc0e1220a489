"""Notes which of the user's calls adds each instruction to a Qiskit circuit."""
