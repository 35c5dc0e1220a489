"""Each flag, defined once for all the commands that take it."""

from pathlib import Path
from typing import Annotated

from typer import Option

Suite = Annotated[
    Path,
    Option(metavar="PATH", help="A folder of .qasm files, or a .py file with circuits()."),
]
Snapshots = Annotated[
    Path | None,
    Option(
        metavar="FOLDER",
        help="Where snapshots are kept.  [default: snapshots/ in the suite's folder]",
    ),
]
Only = Annotated[list[str] | None, Option(metavar="NAME", help="Just this circuit. Repeatable.")]
Update = Annotated[bool, Option("--update", help="Replace snapshots that differ.")]
Jobs = Annotated[
    int | None,
    Option(
        min=1,
        metavar="N",
        help="How many circuits at once.  [default: one, then every core if the suite is slow]",
    ),
]

Equivalence = Annotated[
    str, Option(metavar="MODE", help='What "the same" means: state, unitary, outcomes or probes.')
]
LogicTol = Annotated[
    float, Option(metavar="DISTANCE", help="The largest distance that counts as the same.")
]
GlobalPhase = Annotated[
    bool, Option("--global-phase", help="In unitary mode, count the global phase too.")
]
Bases = Annotated[
    str, Option(metavar="LIST", help="The bases of probes mode. XZY gives each qubit its own.")
]
RandomBases = Annotated[int, Option(metavar="N", help="In probes mode, add N seeded bases.")]
ParamPoints = Annotated[
    int, Option(metavar="N", help="At how many seeded values free parameters are checked.")
]

NoNoise = Annotated[bool, Option("--no-noise", help="Skip the noise view.")]
NoiseMargin = Annotated[
    float, Option(metavar="FRACTION", help="The relative rise in error that is a regression.")
]
Strict = Annotated[bool, Option("--strict", help="Exit 1 on NOISE_REGRESSION too.")]
Backend = Annotated[str, Option(metavar="NAME", help="Whose noise to judge under: local.")]
P1 = Annotated[float, Option(metavar="P", help="Depolarizing probability of a one-qubit gate.")]
P2 = Annotated[float, Option(metavar="P", help="Depolarizing probability of a two-qubit gate.")]
Readout = Annotated[float, Option(metavar="P", help="Probability of misreading a bit.")]

Timeout = Annotated[float, Option(metavar="SECONDS", help="The time allowed for each circuit.")]
Memory = Annotated[
    str, Option(metavar="SIZE", help="The memory allowed for each circuit, such as 512M.")
]

Json = Annotated[
    Path | None, Option(metavar="PATH", help="Write a JSON report; - prints it and nothing else.")
]
Markdown = Annotated[
    Path | None, Option(metavar="PATH", help="Write a Markdown report; - prints it instead.")
]
Plot = Annotated[
    Path | None, Option(metavar="PATH", help="Plot logic against noise: .png, .svg or .pdf.")
]
Verbose = Annotated[
    bool, Option("--verbose", "-v", help="Show every edit, and each method tried with its time.")
]
