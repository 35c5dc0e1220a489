"""IonQ's cloud simulator, through qiskit-ionq."""

from qverdict.noise.backends.ionq.backend import IonQBackend

__all__ = ["IonQBackend"]
