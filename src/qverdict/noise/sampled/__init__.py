"""The noise view from shots, on any backend."""
