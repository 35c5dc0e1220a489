"""Values that the command line shows in its help, without loading the grader."""

TIMEOUT = 20.0
MUTANTS = 18
TEXT_SUFFIXES = (".qasm", ".qasm2", ".qasm3", ".txt", ".md")
CODE_SUFFIXES = (".py", ".qs")
