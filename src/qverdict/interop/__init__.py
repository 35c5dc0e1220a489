"""Circuits to and from other libraries. Importing a submodule imports its library."""

CORRECTION = "synthesis correction"
"""The label of a matrix that takes out a library's synthesis error. No device runs it."""
