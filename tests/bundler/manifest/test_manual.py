"""The example of docs/reference/manifest.md, with the real libnuma and stand-ins for the rest."""

import os

from support.declared import VALUE, added, examples, manifest
from support.gpu_sdks import write
from support.pytorch import stand_ins
from support.repairs import EXTENSION, extension
from support.tool import PREFIX, run
from support.wheels import make_wheel, only_wheel


def test_the_example_runs(tmp_path):
    manifest(tmp_path, *examples("reference/manifest.md", "toml"))
    built = extension(tmp_path / "_ext.so", VALUE, *stand_ins(tmp_path, "libcudart.so.13", "libcuda.so.1"))
    make_wheel(tmp_path / "dist", {EXTENSION: built}, requires=["cuda-toolkit[cudart]"])
    for path in ("bin/ptxas", *(f"lib/rocblas/library/{target}" for target in ("gfx908", "gfx90a", "gfx1100"))):
        write(tmp_path / "sdk" / path, "stand-in")
    env = {"PATH": f"{PREFIX}/bin:{os.environ['PATH']}", "CUDA_HOME": "sdk", "ROCM_HOME": "sdk", "USE_ROCM": 1}
    run("sh", "-ec", *examples("reference/manifest.md", "sh"), cwd=tmp_path, env=env)
    names = {member.split("/")[-1] for member in added(only_wheel(tmp_path / "wheelhouse"))}
    assert names == {"_ext.so", "libnuma.so.1", "libnuma.so", "ptxas", "gfx90a", "gfx1100"}
