"""docs/manifest.md: its example, with the real libnuma and stand-ins for the rest, and its list of keys."""

import os
import re

from support.declared import VALUE, added, examples, manifest, page
from support.gpu_sdks import write
from support.pytorch import stand_ins
from support.repairs import EXTENSION, extension
from support.tool import PREFIX, REPO, run
from support.wheels import make_wheel, only_wheel


def test_the_example_runs(tmp_path):
    manifest(tmp_path, *examples("manifest.md", "toml"))
    built = extension(tmp_path / "_ext.so", VALUE, *stand_ins(tmp_path, "libcudart.so.13", "libcuda.so.1"))
    make_wheel(tmp_path / "dist", {EXTENSION: built}, requires=["cuda-toolkit[cudart]"])
    for path in ("bin/ptxas", *(f"lib/rocblas/library/{target}" for target in ("gfx908", "gfx90a", "gfx1100"))):
        write(tmp_path / "sdk" / path, "stand-in")
    env = {"PATH": f"{PREFIX}/bin:{os.environ['PATH']}", "CUDA_HOME": "sdk", "ROCM_HOME": "sdk", "USE_ROCM": 1}
    run("sh", "-ec", *examples("manifest.md", "sh"), cwd=tmp_path, env=env)
    names = {member.split("/")[-1] for member in added(only_wheel(tmp_path / "wheelhouse"))}
    assert names == {"_ext.so", "libnuma.so.1", "libnuma.so", "ptxas", "gfx90a", "gfx1100"}


def test_every_key_that_the_reader_allows_is_described():
    source = "".join(path.read_text() for path in (REPO / "bundler" / "manifest").glob("*.cpp"))
    keys = set(re.findall(r'"([a-z-]+)"', " ".join(re.findall(r"(?:allow_only|applying)\(([^)]*)\)", source))))
    assert {"lib-dir", "gpu-archs", "at-least"} <= keys
    assert {key for key in keys if not re.search(rf"`(\[\[)?{key}(\]\])?`", page("manifest.md"))} == set()
