"""Verdicts, snapshots and suites: the two views put to work."""
