"""Sizes past which input is refused rather than attempted."""

MAX_FILE_BYTES = 200_000_000
MAX_QUBITS = 100_000
MAX_BITS = 1_000_000
MAX_OPERATIONS = 5_000_000
"""After unrolling every loop and gate definition."""
MAX_NESTING = 64
"""Of brackets, blocks, gate definitions and includes, each."""
