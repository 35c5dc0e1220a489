"""Tools for testing circuits, and for testing their tests."""
