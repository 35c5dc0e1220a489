"""How good are the tests? They are run on mutants of their circuits, swapped in from memory."""
