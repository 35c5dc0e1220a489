import sys
from pathlib import Path

# The importlib import mode leaves this folder, and so qasm_oracle, off the path.
sys.path.append(str(Path(__file__).parent))
