"""Short OpenQASM programs that ask for too much, for the tests and for benchmarks/refusals.py."""

from pathlib import Path

HEAD = 'OPENQASM 3.0;\ninclude "stdgates.inc";\nqubit[2] q;\nbit[2] c;\n'
WIDE = "qubit[99000] w; "
HUGE = 10**12
DEEP = 100_000


def chain(first: str, link: str, last: str = "", length: int = 40) -> str:
    """Repeat `link` with NEW for its own number and OLD for the one before."""
    links = (link.replace("NEW", str(k + 1)).replace("OLD", str(k)) for k in range(length))
    return "\n".join([first, *links, last.replace("NEW", str(length))])


def loops(depth: int, turns: int, body: str = "x q[0];") -> str:
    return "".join(f"for int i{k} in [1:{turns}] " for k in range(depth)) + f"{{ {body} }}"


GATES = "gate g0 a { x a; }", "gate gNEW a { gOLD a; gOLD a; }"
DEFS = "def f0(qubit a) { x a; }", "def fNEW(qubit a) { fOLD(a); fOLD(a); }"

PROGRAMS = {
    "gate doubles": chain(*GATES, "gNEW q[0];"),
    "empty gate doubles": chain("gate g0 a {}", GATES[1], "gNEW q[0];"),
    "gate doubles with new angles": chain(
        "gate g0(t) a { rx(t) a; }",
        "gate gNEW(t) a { gOLD(2*t) a; gOLD(2*t+1) a; }",
        "gNEW(1) q[0];",
    ),
    "gate doubles in a loop": chain(
        GATES[0], "gate gNEW a { for int i in [0:1] gOLD a; }", "gNEW q[0];", 30
    ),
    "gate doubles in a loop with new angles": chain(
        "gate g0(t) a { rx(t) a; }",
        "gate gNEW(t) a { for int i in [0:1] gOLD(2*t+i) a; }",
        "gNEW(1) q[0];",
        30,
    ),
    "gate doubles under a condition": chain(
        "gate g0(t) a {}",
        "gate gNEW(t) a { if (true) { gOLD(2*t) a; gOLD(2*t+1) a; } }",
        "gNEW(1) q[0];",
        25,
    ),
    "gate doubles by a power": chain(GATES[0], "gate gNEW a { pow(2) @ gOLD a; }", "gNEW q[0];"),
    "gate doubles its angle's terms": chain(
        "input float t; gate g0(t) a { rx(t) a; }",
        "gate gNEW(t) a { gOLD(t*t) a; }",
        "gNEW(t) q[0];",
    ),
    "large gate many times": chain(*GATES, "gNEW q[0];" * 1000, 18),
    "large gate in a loop": chain(*GATES, "for int i in [1:1000] gNEW q[0];", 18),
    "large gate with a new angle each turn": chain(
        "gate g0(t) a { rx(t) a; }",
        "gate gNEW(t) a { gOLD(2*t) a; gOLD(2*t+1) a; }",
        "for int i in [1:100000] gNEW(i) q[0];",
        10,
    ),
    "power of a wide gate": "qubit[11] w; gate g a,b,c,d,e,f,g,h,i,j,k { rx(1) a; cx a, k; }"
    f"pow({HUGE}) @ g {','.join(f'w[{k}]' for k in range(11))};",
    "powers of powers": "pow(1000000) @ " * 5 + "rx(1) q[0];",
    "def doubles": chain(*DEFS, "fNEW(q[0]);"),
    "long def doubles": chain(f"def f0(qubit a) {{ {'x a;' * 200} }}", DEFS[1], "fNEW(q[0]);"),
    "looping def doubles": chain(
        "def f0(qubit a) { for int i in [1:500] x a; }", DEFS[1], "fNEW(q[0]);"
    ),
    "empty def doubles": "def f(int n) { if (n > 0) { f(n - 1); f(n - 1); } } f(40);",
    "def calls itself": "def f(qubit a) { f(a); } f(q[0]);",
    "def calls itself twice": "def f(int n) -> int { if (n < 2) { return 1; }"
    "return f(n-1) + f(n-2); } rx(f(25)) q[0];",
    "long def calls itself twice": f"def f(int n, qubit a) {{ {'x a;' * 200}"
    "if (n > 0) { f(n-1, a); f(n-1, a); } } f(25, q[0]);",
    "qubits": "qubit[10000000000] w;",
    "qubits in many registers": chain("", "qubit[50000] wNEW;"),
    "qubits by a power": "qubit[10**10] w;",
    "statements": "x q;" * 5_000_001,
    "empty blocks": "{}" * 5_000_001,
    "bits": "bit[10000000000] b;",
    "bits in many registers": chain("", "bit[500000] bNEW;"),
    "bits in a loop": loops(1, 1000, "bit[900000] b;"),
    "bits of a def's result": "def f() -> bit[900000] { return 0; }" + loops(1, 1000, "f();"),
    "controls": "ctrl(10000000000) @ x q[0], q[1];",
    "loop": loops(1, HUGE),
    "empty loop": loops(1, HUGE, ""),
    "loop downwards": f"for int i in [{HUGE}:-1:0] x q[0];",
    "loop just too long": loops(1, 2_600_000, "x q[0]; h q[1];"),
    "loop that may break": loops(1, HUGE, "x q[0]; if (i0 < 0) break;"),
    "loop with a measured break": loops(1, HUGE, "c[0] = measure q[0]; if (c[0]) break;"),
    "loop in a gate": f"gate g a {{ {loops(1, HUGE, 'x a;')} }} g q[0];",
    "loop in a def": f"def f(qubit a) {{ {loops(1, HUGE, 'x a;')} }} f(q[0]);",
    "loop in a branch": f"c[0] = measure q[0]; if (c[0]) {{ {loops(1, HUGE)} }}",
    "loop late in a loop": f"for int i in [0:999999] {{ x q[0];"
    f"if (i == 999999) {loops(1, HUGE)} }}",
    "loop after a long loop": loops(1, 2_000_000) + loops(1, HUGE),
    "qubits after a long loop": loops(1, 2_000_000) + "qubit[10000000000] w;",
    "loops in a row": loops(1, 1_000_000) * 10,
    "two nested loops": loops(2, 1_000_000),
    "two nested loops just too long": loops(2, 2500),
    "four nested loops": loops(4, 1000),
    "twelve nested loops": loops(12, 10),
    "forty nested loops": loops(40, 2),
    "nested loops over sets": "".join(f"for int i{k} in {{1, 2}} " for k in range(40)) + "x q[0];",
    "nested loops over an array": "array[int, 1000] a;"
    + "".join(f"for int i{k} in a " for k in range(4))
    + "x q[0];",
    "nested loops that may break": loops(4, 1000, "x q[0]; if (i3 < 0) break;"),
    "nested loops that may end": loops(4, 1000, "x q[0]; if (i3 < 0) end;"),
    "nested loops under ifs": "".join(f"for int i{k} in [1:1000] if (i{k} > 0) " for k in range(4))
    + "x q[0];",
    "triangle": "for int i in [0:100000] for int j in [0:i] x q[0];",
    "small triangle": "for int i in [0:4000] for int j in [0:i] x q[0];",
    "shrinking triangle": "for int i in [0:100000] for int j in [i:100000] x q[0];",
    "pyramid": "for int i in [0:2000] for int j in [0:i] for int k in [0:j] x q[0];",
    "deep pyramid": chain("for int i0 in [0:60]", "for int iNEW in [0:iOLD]", "x q[0];", 10),
    "bound doubles": "for int i in [0:40] for int j in [1:2**i] x q[0];",
    "bound doubles in a variable": "int n = 1; for int i in [0:40] { n *= 2;"
    "for int j in [1:n] x q[0]; }",
    "bound doubles in a while": "int n = 1; while (n < 2**40) { n *= 2;"
    "for int j in [1:n] x q[0]; }",
    "bound doubles in a def": "def f(int n, qubit a) { for int j in [1:n] x a; }"
    "for int i in [0:40] f(2**i, q[0]);",
    "bound doubles in a gate": "gate g(t) a { for int j in [1:int(t)] x a; }"
    "for int i in [0:40] g(2**i) q[0];",
    "long endless while": "while (true) {" + "x q;" * 1000 + "}",
    "endless while": "while (true) { x q[0]; }",
    "empty endless while": "while (true) {}",
    "counting while": f"int n = 0; while (n < {HUGE}) {{ x q[0]; n += 1; }}",
    "endless while of long sums": f"int n = 0; while (true) {{ n = {'1+' * 2000}1; }}",
    "endless while of broadcasts": WIDE + "while (true) { x w; }",
    "endless while of long loops": f"while (true) {{ {loops(1, 1_000_000)} }}",
    "nested whiles": "int n = 0;" + "while (n < 1) {" * 30 + "x q[0];" + "}" * 30,
    "nested measured whiles": "c[0] = measure q[0];"
    + "while (c[0]) { c[0] = measure q[0];" * 30
    + "}" * 30,
    "broadcast in a loop": WIDE + loops(1, 1000, "h w;"),
    "broadcasts": WIDE + "h w;" * 1000,
    "broadcast resets": WIDE + "reset w;" * 1000,
    "broadcast measurements": WIDE + "bit[99000] b;" + "b = measure w;" * 1000,
    "broadcast of a gate": WIDE + chain(*GATES, "gNEW w;", 10),
    "barriers": WIDE + "barrier w;" * 10_000,
    "barrier of many operands": WIDE + f"barrier {'w,' * 10_000} w;",
    "broadcast over many operands": WIDE + f"ctrl(10000) @ x {'w,' * 10_000} w;",
    "slice": WIDE + loops(1, 1000, "x w[0:98000];"),
    "slices": "bit[900000] b;" + chain("", "let sNEW = b[0:890000];", length=10_000),
    "long def doubles with new arguments": f"def f(int n, int k, qubit a) {{ {'x a;' * 200}"
    "if (n > 0) { f(n-1, 2*k, a); f(n-1, 2*k+1, a); } } f(25, 0, q[0]);",
    "triangle by a variable": "int n; for int i in [0:9000] { n += 1; for int j in [1:n] h q; }",
    "joins": WIDE + chain("", "let sNEW = w ++ q;", length=10_000),
    "array": f"array[int, {HUGE}] a;",
    "array of many dimensions": "array[int, 1000, 1000, 1000, 1000] a;",
    "arrays": chain("", "array[int, 190000] aNEW;", length=1000),
    "array copies": "array[int, 100000] a; array[int, 100000] b;" + "a = b;" * 1000,
    "array literal of arrays": f"array[int, 100000] a; array[int, 1000] b = {{{'a,' * 999} a}};",
    "integer width": f"int[{HUGE}] n;",
    "integer literal": f"int n = {'9' * DEEP};",
    "integer power": "int n = 9**9**9**9;",
    "integer shift": f"int n = 1 << {HUGE};",
    "constant squares": chain("const int n0 = 3;", "const int nNEW = nOLD * nOLD;"),
    "constant doubles": chain(
        "const int n0 = 1;", "const int nNEW = nOLD + nOLD;", "qubit[nNEW] w;"
    ),
    "input doubles": chain("input float t0;", "float tNEW = tOLD + tOLD;", "rx(tNEW) q[0];"),
    "rotations of a wide integer": "uint[10000] n = 1; while (true) { n = rotl(n, 1); }",
    "brackets": f"rx({'(' * DEEP}1{')' * DEEP}) q[0];",
    "square brackets": f"x {'q[' * DEEP}0{']' * DEEP};",
    "braces": "{" * DEEP + "}" * DEEP,
    "set braces": f"array[int, 1] a = {'{' * DEEP}1{'}' * DEEP};",
    "calls": f"rx({'sin(' * DEEP}1{')' * DEEP}) q[0];",
    "minus signs": f"rx({'-' * DEEP}1) q[0];",
    "ifs": "if (c[0]) " * DEEP + "x q[0];",
    "else ifs": "if (c[0]) x q[0]; else " * DEEP + "x q[0];",
    "modifiers": "pow(0.5) @ " * DEEP + "x q[0];",
    "gates in gates": chain(GATES[0], "gate gNEW a { gOLD a; }", "gNEW q[0];", 10_000),
    "sum of inputs": f"input float t; rx({'t+' * DEEP}t) q[0];",
    "measured angle": "qubit[40] w; bit[40] b = measure w; rx(uint[40](b)) q[0];",
    "long sum": f"rx({'1+' * 10**6}1) q[0];",
    "long list": f"for int i in {{{'1,' * 10**6} 1}} x q[0];",
    "triangle that counts": "int n; for int i in [0:9000] for int j in [0:i] { n += 1; rz(n) q; }",
    "triangle of measurements": "for int i in [0:9000] for int j in [0:i]"
    "{ c[j % 2] = measure q[0]; if (c[0]) x q[1]; }",
    "triangle of calls": "def f(int n, qubit a) { rz(n) a; x a; }"
    "for int i in [0:9000] for int j in [0:i] f(i + j, q[0]);",
    "triangle of gates": "gate g(t) a { rz(t) a; x a; }"
    "for int i in [0:9000] for int j in [0:i] g(i + j) q[0];",
    "triangle that may break": "for int i in [0:3000] for int j in [0:3000]"
    "{ if (j > i) break; h q; }",
    "triangle by a condition": "for int i in [0:3000] for int j in [0:3000] if (j < i) h q[0];",
    "triangle of whiles": "for int i in [0:9000] { int j = 0; while (j < i) { x q[0]; j += 1; } }",
    "triangle that steers itself": "int n; for int i in [0:9000] for int j in [0:i]"
    "{ n += 1; if (n % 2 == 0) x q[0]; }",
    "Fourier transform": WIDE + "for int i in [0:9999] { h w[i];"
    "for int j in [i+1:9999] cp(pi / (j - i)) w[j], w[i]; }",
    "phase estimation": "for int i in [0:63] for int j in [0:(1 << i) - 1] cp(0.1) q[0], q[1];",
}

PROJECTS = {
    "include cycle": {"main.qasm": 'include "a.inc";', "a.inc": 'include "main.qasm";'},
    "include doubles": {
        "main.qasm": 'include "40.inc";',
        "0.inc": "x q[0];" * 10_000,
        **{f"{k + 1}.inc": f'include "{k}.inc";' * 2 for k in range(40)},
    },
    "include chain": {
        "main.qasm": 'include "0.inc";',
        **{f"{k}.inc": f'include "{k + 1}.inc";' for k in range(100)},
    },
    "include repeats": {"main.qasm": 'include "a.inc";' * 900, "a.inc": "x q[0];" * 10_000},
    **{name: {"main.qasm": text} for name, text in PROGRAMS.items()},
}


def write(name: str, folder: Path) -> Path:
    for file, text in PROJECTS[name].items():
        (folder / file).write_text(HEAD + text if file == "main.qasm" else text)
    return folder / "main.qasm"
