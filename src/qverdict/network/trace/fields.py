"""What a field may hold. One annotation serves the reader's checks and the JSON Schema."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated


@dataclass(frozen=True)
class Between:
    """The closed range of a number."""

    low: float
    high: float | None = None


Seconds = Annotated[float, Between(0)]
Amount = Annotated[float, Between(0)]
Fraction = Annotated[float, Between(0, 1)]
Count = Annotated[int, Between(0)]
