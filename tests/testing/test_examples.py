import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples" / "testing"


def test_right_solutions_pass_and_shortcuts_fail_for_their_cause():
    files = [EXAMPLES / "test_katas.py", EXAMPLES / "test_adder.py"]
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *files]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_a_small_check_loads_neither_qiskit_nor_stim():
    script = f"""
import sys
import qverdict.testing as testing
assert "numpy" not in sys.modules
assert testing.check_state({str(EXAMPLES / "phi_minus" / "right.qasm")!r}, ["-XX", "ZZ"])
assert testing.assert_within({str(EXAMPLES / "is_seven" / "right.qasm")!r}, qubits=3)
assert not {{"qiskit", "stim", "scipy"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
