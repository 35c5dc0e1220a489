"""Split a circuit over several nodes, prove that it still does the same, and run it."""

import importlib as _importlib
import typing as _typing

__all__ = ["Split", "as_application", "prove", "split"]

if _typing.TYPE_CHECKING:
    from qverdict.network.distributed.application import as_application
    from qverdict.network.distributed.proof import prove
    from qverdict.network.distributed.splitting import Split, split
else:
    _HOMES = {"as_application": "application", "prove": "proof"}

    # Imported when first used, so that a run of the catalog loads no prover.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(
            _importlib.import_module(f"{__name__}.{_HOMES.get(name, 'splitting')}"), name
        )
