"""Measures truewheel beside auditwheel, and compares two builds of it. `ci/bench` runs the first."""

import sys
from pathlib import Path

# The modules here borrow the tests' `support` package.
sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
