"""Programs whose classical data depends on measurements."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from qasm_oracle import outcomes, read2, read3

from qverdict.circuit import Expr
from qverdict.circuit.circuit import walk
from qverdict.qasm import dumps, loads


def names(circuit):
    return sorted(op.name for op in walk(circuit.ops))


def test_a_wide_register_is_compared_in_full():
    circuit = read2(f"qreg q[1]; creg c[151]; measure q[0] -> c[150]; if (c == {2**150}) x q[0];")
    assert circuit.ops[1].condition == Expr("==", (Expr("bits", tuple(range(151))), 2**150))


def test_a_bit_string_has_bit_0_on_the_right():
    text = 'qubit[2] q; bit[2] c; bit r; x q[0]; c = measure q; if (c == "01") x q[1];'
    assert outcomes(read3(text + "r = measure q[1];")) == pytest.approx({0b101: 1})


def test_a_condition_known_while_reading_is_folded():
    circuit = read3('qubit q; const bit[2] k = "10"; if (k[1]) x q; else y q; if (k[0]) z q;')
    assert names(circuit) == ["x"]


@pytest.mark.parametrize(
    "body", ["return measure a;", "bit b; b = measure a; return b;", "return inner(a);"]
)
def test_a_subroutine_measures_straight_into_its_target(body):
    circuit = read3(f"""def inner(qubit a) -> bit {{ return measure a; }}
        def f(qubit a) -> bit {{ h a; {body} }} qubit q; bit[2] c = "00"; c[1] = f(q);""")
    assert circuit.ops[0].label == "f"
    assert "store" not in names(circuit)
    assert [op.bits for op in walk(circuit.ops) if op.name == "measure"] == [(1,)]


def test_a_result_bit_that_the_subroutine_leaves_alone_is_zero():
    circuit = read3("""def f(qubit a) -> bit[2] { bit[2] b; b[0] = measure a; return b; }
        qubit[2] q; bit[2] c; x q; c = measure q; c = f(q[0]);""")
    assert outcomes(circuit) == pytest.approx({0b01: 1})


def test_only_top_level_bits_are_results():
    circuit = read3("qubit q; bit c; int n; measure q; { bit b = measure q; n = b; }")
    assert circuit.num_bits == 1
    assert all(bit < 0 for op in circuit.ops for bit in op.bits)


@pytest.mark.parametrize(
    "loop",
    [
        "while (!c) { reset q; h q; c = measure q; }",
        "while (true) { reset q; h q; c = measure q; if (c) break; }",
        "while (!toss(q)) { } c = 1;",
    ],
)
def test_repeat_until_success_is_one_loop_that_succeeds(loop):
    toss = "def toss(qubit a) -> bit { reset a; h a; return measure a; }"
    circuit = read3(f"{toss} qubit q; bit c; {loop}")
    assert names(circuit).count("while") == 1
    assert outcomes(circuit) == pytest.approx({1: 1}, abs=1e-6)


def test_a_counter_bounds_a_measured_loop():
    circuit = read3("""qubit q; bit[2] turns; bit c; uint[2] n = 0;
        while (n < 3 && !c) { reset q; h q; c = measure q; n += 1; } turns = bit[2](n);""")
    assert outcomes(circuit) == pytest.approx({5: 1 / 2, 6: 1 / 4, 7: 1 / 8, 3: 1 / 8})


def test_a_local_bit_starts_at_zero_on_every_turn():
    circuit = read3("""qubit q; bit c; bit stale; x q; c = measure q;
        while (c) { bit b; if (c) { reset q; h q; c = measure q; } if (c) b = 1; stale = b; }""")
    assert outcomes(circuit) == pytest.approx({0: 1}, abs=1e-6)


def test_a_local_bit_keeps_its_value_when_only_one_branch_reads_it():
    circuit = read3("""qubit q; bit c; bit r; h q; c = measure q;
        { bit[2] t = "01"; t[1] = c; if (c) { if (t == 3) z q; } if (t == 1) r = 1; }""")
    assert outcomes(circuit) == pytest.approx({0b01: 1 / 2, 0b10: 1 / 2})


def test_an_angle_may_depend_on_a_few_measured_bits():
    circuit = read3("""qubit[3] q; bit[2] c; bit r; h q[0:1]; c = measure q[0:1];
        rx(pi * uint[2](c) / 2) q[2]; r = measure q[2];""")
    expected = {0: 1 / 4, 1: 1 / 8, 5: 1 / 8, 6: 1 / 4, 3: 1 / 8, 7: 1 / 8}
    assert outcomes(circuit) == pytest.approx(expected)


def test_a_switch_of_many_cases_takes_the_right_one():
    cases = " ".join(f"case {k} {{ r = {(5 * k + 3) % 32}; }}" for k in range(1, 30))
    circuit = read3(f"""qubit[5] q; bit[5] c; bit[5] r; h q; c = measure q;
        switch (uint[5](c)) {{ {cases} default {{ r = 1; }} }}""")
    expected = {k + 32 * ((5 * k + 3) % 32 if 0 < k < 30 else 1): 1 / 32 for k in range(32)}
    assert outcomes(circuit) == pytest.approx(expected)


def test_a_signed_cast_is_twos_complement():
    text = "qubit[2] q; bit[2] c; bit r; h q; c = measure q; if (int[2](c) == -1) r = 1;"
    assert outcomes(read3(text)) == pytest.approx(dict.fromkeys([0, 1, 2, 7], 1 / 4))
    assert "signed" in read3(text.replace("-1", "3")).warnings[0]


# Random programs, each written twice: in OpenQASM, and in Python as the reference.
ATOMS = [(x, x) for x in ("a", "b", "0", "1", "2", "5")] + [
    ("m[0]", "(m & 1)"),
    ("m[1]", "(m >> 1 & 1)"),
    ("a[1]", "(a >> 1 & 1)"),
    ("uint[2](w)", "w"),
]
terms = st.recursive(
    st.sampled_from(ATOMS).map(lambda pair: (f"int({pair[0]})", pair[1])),
    lambda inner: st.builds(
        lambda x, op, y: (f"({x[0]} {op} {y[0]})", f"({x[1]} {op} {y[1]})"),
        inner,
        st.sampled_from(["+", "-", "*", "&", "^", "==", "<"]),
        inner,
    ),
    max_leaves=3,
)


@st.composite
def blocks(draw, depth=0, in_loop=False):
    qasm, python = [], ["pass"]
    kinds = ["a", "b", "w", "measure", "local", "call", "return"]
    kinds += ["break", "continue"] * in_loop + ["if", "if", "for", "while"] * 2 * (depth < 3)
    for kind in draw(st.lists(st.sampled_from(kinds), min_size=1, max_size=3)):
        ours, theirs = draw(terms)
        if kind == "a":
            pair = f"a = {ours};", [f"a = {theirs} & 7"]
        elif kind == "b":
            pair = f"b += {ours};", [f"b = (b + {theirs} + 4 & 7) - 4"]
        elif kind == "w":
            pair = f"w[0] = bool({ours});", [f"w = w & 2 | bool({theirs})"]
        elif kind == "measure":
            pair = "x q[0]; w[1] = measure q[0];", ["q ^= 1", "w = w & 1 | q << 1"]
        elif kind == "local":
            pair = (
                f"{{ bit[2] t; if (bool({ours})) t[0] = measure q[0];"
                " a ^= uint[2](t); t[1] = 1; }",
                [f"a ^= q if {theirs} else 0"],
            )
        elif kind == "call":
            pair = f"w = peek({ours}, q[0]);", [f"w = 2 if {theirs} > 1 else q"]
        elif kind == "return":
            pair = f"if ({ours} == 1) return a;", [f"if {theirs} == 1: return a"]
        elif kind in ("break", "continue"):
            pair = f"if (bool({ours})) {kind};", [f"if {theirs}: {kind}"]
        else:
            inner, lines = draw(blocks(depth + 1, in_loop or kind != "if"))
            n = f"n{depth}"
            if kind == "if":
                other, other_lines = draw(blocks(depth + 1, in_loop))
                pair = (
                    f"if (bool({ours})) {{ {inner} }} else {{ {other} }}",
                    [f"if {theirs}:", *lines, "else:", *other_lines],
                )
            elif kind == "for":
                pair = f"for int i in [1:2] {{ {inner} }}", ["for _ in range(2):", *lines]
            else:
                pair = (
                    f"{{ uint[2] {n}; while ({n} < 3 && bool({ours})) {{ {n} += 1; {inner} }} }}",
                    [f"{n} = 0", f"while {n} < 3 and {theirs}:", f" {n} += 1", *lines],
                )
        qasm.append(pair[0])
        python.extend(pair[1])
    return " ".join(qasm), [f" {line}" for line in python]


@settings(max_examples=150)
@given(blocks())
def test_random_classical_programs_do_what_python_does(program):
    qasm, python = program
    circuit = read3(f"""
        def peek(int k, qubit s) -> bit[2] {{
          bit[2] t; if (k > 1) return "10"; t[0] = measure s; return t;
        }}
        def f(qubit[1] q, bit[2] m) -> uint[8] {{
          uint[3] a = 3; int[3] b = -2; bit[2] w = "01";
          {qasm}
          return int(a) + 8 * (b & 7) + 64 * int(w);
        }}
        qubit[2] coins; qubit[1] work; bit[2] tossed; bit[8] result;
        h coins; tossed = measure coins; result = bit[8](f(work, tossed));""")
    scope = {}
    lines = ["def f(m, a=3, b=-2, w=1, q=0):", *python, " return a + 8 * (b & 7) + 64 * w"]
    exec("\n".join(lines), scope)
    expected = {m + 4 * scope["f"](m): 1 / 4 for m in range(4)}
    assert outcomes(circuit) == pytest.approx(expected)
    assert outcomes(loads(dumps(circuit))) == pytest.approx(expected)
