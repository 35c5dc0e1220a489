"""One module for each further command, holding a Click command of the same name."""
