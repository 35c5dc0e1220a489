"""The standard gates that stdgates.inc lacks, written with those that it has, phase included."""

from __future__ import annotations

import math

from qverdict.circuit.gates import CONTROLLED
from qverdict.qasm.library import LIBRARIES

SPELLINGS = {
    **{name: f"ctrl({count}) @ {base}" for name, (base, count) in CONTROLLED.items()},
    **{name: name for name in LIBRARIES["stdgates.inc"]},
    "gphase": "gphase",
    "u": "U",
    "cu1": "cp",
    "sxdg": "inv @ sx",
}
del SPELLINGS["cu3"]  # it is defined below, so that no reader's phase for u3 comes into it

_ZZ = "cx a, b; rz(p0) b; cx a, b;"
_MIX = "rz(-p1) b; crx(p0) a, b; rz(p1) b;"

DEFINITIONS = {
    "r": "(p0, p1) a { rz(-p1) a; rx(p0) a; rz(p1) a; }",
    "cu3": "(p0, p1, p2) a, b { cu(p0, p1, p2, 0) a, b; }",
    "iswap": " a, b { s a; s b; h a; cx a, b; cx b, a; h b; }",
    "dcx": " a, b { cx a, b; cx b, a; }",
    "ecr": f" a, b {{ s a; sx b; cx a, b; x a; gphase({-math.pi / 4!r}); }}",
    "rzz": f"(p0) a, b {{ {_ZZ} }}",
    "rxx": f"(p0) a, b {{ h a; h b; {_ZZ} h a; h b; }}",
    "ryy": f"(p0) a, b {{ sx a; sx b; {_ZZ} inv @ sx a; inv @ sx b; }}",
    "rzx": f"(p0) a, b {{ h b; {_ZZ} h b; }}",
    "xx_plus_yy": f"(p0, p1) a, b {{ cx b, a; {_MIX} cx b, a; }}",
    "xx_minus_yy": f"(p0, p1) a, b {{ cx b, a; x a; {_MIX} x a; cx b, a; }}",
    "rccx": " a, b, c { h c; t c; cx b, c; tdg c; cx a, c; t c; cx b, c; tdg c; h c; }",
    "rcccx": " a, b, c, d { h d; t d; cx c, d; tdg d; h d; cx a, d; t d; cx b, d; tdg d;"
    " cx a, d; t d; cx b, d; tdg d; h d; t d; cx c, d; tdg d; h d; }",
}
"""What follows `gate name`."""
