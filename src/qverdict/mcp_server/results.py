"""What each tool returns. These are the commands' own JSON, which may have further fields."""

from __future__ import annotations

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class _Result(BaseModel):
    model_config = ConfigDict(extra="allow")


class Entry(_Result):
    id: str
    title: str
    unit: str
    solved: bool


class Listing(_Result):
    exercises: list[Entry]


class Task(_Result):
    id: str
    title: str
    unit: str
    lesson: str = Field(description="The lesson that opens the unit.")
    statement: str
    starter: str
    limits: list[str]
    hints: int = Field(description="How many there are.")


class Problem(_Result):
    message: str
    mistake: str | None = None
    line: int | None = None
    column: int | None = None
    counterexample: str | None = None
    remedy: str | None = None


class Graded(_Result):
    passed: bool
    verdict: str = Field(description="PASS, WRONG, OVER_LIMIT, INVALID or INCONCLUSIVE.")
    counts: dict[str, int] = Field(description="Seeded shots to show. They decide nothing.")
    diagnostics: list[Problem]
    error: str | None


class Hint(_Result):
    id: str
    hint: str | None = Field(description="The newest one that is open.")
    hints: list[str] = Field(description="All that are open, the gentlest first.")
    total: int


class Standing(_Result):
    solved: int
    total: int
    next: str | None
    exercises: list[dict[str, Any]]


class Validity(_Result):
    valid: bool
    diagnostics: list[Problem] = []
    warnings: list[str] = []


class Analysis(_Result):
    width: int
    depth: int
    operations: int
    gates: dict[str, int]
    t_count: int
    measurements: int
    faults: list[dict[str, Any]]


class Outcomes(_Result):
    counts: dict[str, int] = Field(description="Seeded shots. Bit 0 is rightmost.")
    probabilities: dict[str, float] = Field(description="Exact, for the likeliest outcomes.")
    omitted: float = Field(description="The probability of the outcomes that are not listed.")


class Comparison(_Result):
    verdict: str = Field(
        description="PASS, REFACTOR_OK, NOISE_REGRESSION, LOGIC_BUG or INCONCLUSIVE."
    )
    distance: float | None
    method: str
    proved: bool
    blame: list[dict[str, Any]]
    text: str = Field(description="The report as a person would read it.")
