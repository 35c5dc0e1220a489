"""A run that is described now and made later, perhaps many times."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from qverdict.network.api import Application


class NetworkRun:
    """An entry of a suite: a protocol on its links, judged over `seeds` runs from `seed` on.

    `application` and `options` are as for `qverdict.network.run`.
    """

    def __init__(
        self,
        application: Application | str | os.PathLike[str],
        *,
        seeds: int = 200,
        seed: int = 0,
        **options: Any,
    ) -> None:
        self._application = application
        self._seeds = seeds
        self._seed = seed
        self._options = options

    def __repr__(self) -> str:
        name = getattr(self._application, "name", self._application)
        options = {"seeds": self._seeds, "seed": self._seed, **self._options}
        return f"NetworkRun({name!r}, {', '.join(f'{k}={v!r}' for k, v in options.items())})"
