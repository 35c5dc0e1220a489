"""Is your quantum program right, and if not, which line is wrong?"""

import importlib as _importlib
import typing as _typing

from qverdict.version import __version__ as __version__

__all__ = [
    "BackendError",
    "Circuit",
    "CountsReport",
    "PassReport",
    "QiskitBackendAdapter",
    "QverdictError",
    "Report",
    "Snapshot",
    "Verdict",
    "blame_pass",
    "check",
    "check_counts",
    "compare",
    "grade",
    "load",
    "loads",
    "make_backend",
    "record",
    "to_qiskit",
]

if _typing.TYPE_CHECKING:
    from qverdict.circuit import Circuit
    from qverdict.errors import QverdictError
    from qverdict.exercises.grader import grade
    from qverdict.noise.backends.adapter import QiskitBackendAdapter
    from qverdict.noise.backends.protocol import BackendError
    from qverdict.noise.backends.registry import make_backend
    from qverdict.regression.api import check, compare, record
    from qverdict.regression.counts.api import check_counts
    from qverdict.regression.counts.report import CountsReport
    from qverdict.regression.loading import load, loads, to_qiskit
    from qverdict.regression.passes.api import blame_pass
    from qverdict.regression.passes.report import PassReport
    from qverdict.regression.report import Report
    from qverdict.regression.snapshot import Snapshot
    from qverdict.regression.verdict import Verdict
else:
    # Each name is imported when first used, so that importing the package costs nothing.
    _HOMES = {
        "BackendError": "noise.backends.protocol",
        "Circuit": "circuit",
        "CountsReport": "regression.counts.report",
        "PassReport": "regression.passes.report",
        "QiskitBackendAdapter": "noise.backends.adapter",
        "QverdictError": "errors",
        "Report": "regression.report",
        "Snapshot": "regression.snapshot",
        "Verdict": "regression.verdict",
        "blame_pass": "regression.passes.api",
        "check": "regression.api",
        "check_counts": "regression.counts.api",
        "compare": "regression.api",
        "grade": "exercises.grader",
        "load": "regression.loading",
        "loads": "regression.loading",
        "make_backend": "noise.backends.registry",
        "record": "regression.api",
        "to_qiskit": "regression.loading",
    }

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(_importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__():
        return [*__all__, "__version__"]
