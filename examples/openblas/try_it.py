"""Calls the installed example, and asks the kernel which OpenBLAS answered."""

import sys
from array import array
from pathlib import Path

import blasdot

print("dot([1, 2, 3], [4, 5, 6]) =", blasdot.dot(array("d", [1, 2, 3]), array("d", [4, 5, 6])))

mapped = {Path(line.split(maxsplit=5)[-1]) for line in Path("/proc/self/maps").read_text().splitlines()}
(library,) = (path for path in mapped if path.name.startswith("libopenblas"))
print("computed by", library)
if library.parent.name != "blasdot.libs":
    sys.exit("That is the system's OpenBLAS: this wheel has not been repaired.")
