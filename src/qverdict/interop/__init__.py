"""Circuits to and from other libraries. Importing a submodule imports its library."""
