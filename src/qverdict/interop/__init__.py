"""Circuits to and from other libraries. Importing `qiskit` or `cirq` here imports that library."""

CORRECTION = "synthesis correction"
"""The label of a matrix that takes out a library's synthesis error. No device runs it."""

UNKNOWN_PHASE = "unknown global phase"
"""The label of an empty block in a circuit whose reader could not see its global phase."""
