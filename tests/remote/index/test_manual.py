import os

from support.declared import examples
from support.elf import library
from support.paged_index import pure_wheel
from support.tool import TRUEWHEEL, run
from support.wheels import make_wheel, members_of, only_wheel, read_member


def test_the_examples_run(tmp_path, stores):
    numa = library(tmp_path / "libnuma.so.1", "")
    members = {"torch/loader.py": "old\n", "torch/lib/a.so": library(tmp_path / "a.so", "", numa, "-Wl,-rpath,$ORIGIN")}
    requires = ["triton==3.5.0", "device==7.14; extra == 'device-gfx942'"]
    tag = "py3-none-manylinux_2_28_x86_64"
    torch = make_wheel(tmp_path / "dist", members, name="torch", version="2.14.0+rocm7.14", tag=tag, requires=requires)
    for project, wheel in {
        "torch": torch,
        "rocm": make_wheel(tmp_path, {}, name="rocm", version="7.14"),
        "device": make_wheel(tmp_path, {}, name="device", version="7.14"),
    }.items():
        stores.aws.put(wheel.name, wheel.read_bytes())
        stores.front.list_files(project, [wheel], stores.aws.folder)
    (tmp_path / "loader.patch").write_text("--- a/torch/loader.py\n+++ b/torch/loader.py\n@@ -1 +1 @@\n-old\n+new\n")
    (tmp_path / "Dockerfile").write_text("ARG ROCM_VERSION=7.14\nARG PYTORCH_ROCM_ARCH=gfx942\n")

    script = "".join(examples("reference/published-wheels.md", "sh"))
    env = stores.env | {"PATH": f"{TRUEWHEEL.parent}:{os.environ['PATH']}", "INDEX": f"{stores.front.url}/simple"}
    env |= {"S3": stores.front.url + stores.aws.folder, "R2": stores.r2.server.url + stores.r2.folder}
    printed = run("bash", "-euc", script, cwd=tmp_path, env=env).stdout

    assert "triton==3.6.0" in printed
    assert ">device-7.14-py3-none-linux_x86_64.whl</a>" in printed
    assert read_member(tmp_path / "patched" / torch.name, "torch/loader.py") == b"new\n"
    assert only_wheel(tmp_path / "published").read_bytes() == torch.read_bytes()
    assert only_wheel(tmp_path / "retagged").name in stores.r2.state()
    (tmp_path / "fixed.zip").write_bytes(stores.r2.get(torch.name))
    assert "torch/lib/libnuma.so" in members_of(tmp_path / "fixed.zip")


def test_the_examples_of_index_pages_run(tmp_path, index):
    yanked, lifted = (
        pure_wheel(tmp_path / "dist", "torch", "2.14.0+cpu", tag=f"{python}-none-any") for python in ("cp311", "cp312")
    )
    env = index.env | {"PATH": f"{TRUEWHEEL.parent}:{os.environ['PATH']}", "S3": index.url}
    run("bash", "-euc", "".join(examples("reference/index-pages.md", "sh")), cwd=tmp_path, env=env)
    reasons = {name: file.get("yanked") for name, file in index.files("torch").items()}
    assert reasons == {yanked.name: "It lacks libnuma", lifted.name: None}
