"""`when`: each condition guards a file, and the files that arrive tell which held."""

from support import elf
from support.declared import VALUE, added, manifest
from support.gpu_sdks import write
from support.repairs import EXTENSION, refused, repair
from support.wheels import make_wheel

CONDITIONS = {
    'arch = "x86_64"': True,
    'arch = "aarch64"': False,
    'arch = ["aarch64", "x86_64"]': True,
    'libc = "glibc"': True,
    'libc = "musl"': False,
    'on = "${YES}"': True,
    'on = "${NOT_SET:-}"': False,
    'on = "OFF"': False,
    'needs = "libm.so.*"': True,
    'needs = ["libcudart.so.*"]': False,
    'requires = "nvidia-nccl-*"': True,
    'requires = "NVIDIA_nccl_cu13"': True,
    'requires = "nccl"': False,
    'value = "${VERSION}", matches = ["6.*", "7.*"]': True,
    'value = "${VERSION}", matches = "7"': False,
    'value = "${NOT_SET:-}", matches = ""': True,
    'value = "${VERSION}", at-least = "7.2"': True,
    'value = "${VERSION}", below = "7.2"': False,
    'value = "7.2", at-least = "7.2.0", below = "7.3"': True,
    'value = "7.2.0", below = "7.2"': False,
    'value = "12.6-aarch64", at-least = "12.6", below = "13"': True,
    'value = "preview", below = "10"': False,
    'value = "preview", at-least = "10"': False,
    'file = "version", at-least = "7.14"': True,
    'file = "absent", at-least = "0"': False,
    'arch = "x86_64", libc = "musl"': False,
    'any = [{ libc = "musl" }, { on = "1" }]': True,
    'any = [{ libc = "musl" }, { on = "0" }]': False,
    'not = { arch = "aarch64" }': True,
    'not = [{ arch = "aarch64" }, { libc = "glibc" }]': False,
}


def guarded(folder, conditions):
    write(folder / "version", "7.14.0-63\r\n")
    table = '[[file]]\nsource = "version"\ndest = "demo/{}"\nwhen = {{ {} }}\n'
    return manifest(folder, "".join(table.format(*numbered) for numbered in enumerate(conditions)))


def test_each_condition(tmp_path):
    built = elf.library(tmp_path / "_ext.so", VALUE, "-lm")
    wheel = make_wheel(tmp_path, {EXTENSION: built}, requires=["nvidia_NCCL_cu13==2.27"])
    members = added(repair(wheel, tmp_path, guarded(tmp_path, CONDITIONS), env={"YES": "On", "VERSION": "7.14"}))
    assert {condition: f"demo/{i}" in members for i, condition in enumerate(CONDITIONS)} == CONDITIONS


def test_the_architecture_is_the_wheels_and_not_the_machines(tmp_path):
    built = elf.library(tmp_path / "_ext.so", VALUE, cc=elf.AARCH64_CC)
    wheel = make_wheel(tmp_path, {EXTENSION: built}, tag="py3-none-linux_aarch64")
    flag = guarded(tmp_path, ['arch = "x86_64"', 'arch = "aarch64"'])
    assert added(repair(wheel, tmp_path, flag)) == {EXTENSION, "demo/1"}


def test_a_table_that_does_not_apply_needs_no_variables(tmp_path, plain):
    tables = """
    [[library]]
    name = "${NOT_SET}/libx.so"
    when = { arch = "aarch64" }
    [[sibling]]
    distribution = "${NOT_SET}"
    dir = "x"
    libraries = ["libx.so"]
    when = { arch = "aarch64" }
    [[extend]]
    profile = "pytorch-rocm"
    when = { arch = "aarch64" }
    """
    assert added(repair(plain, tmp_path, manifest(tmp_path, tables))) == {EXTENSION}
    refused(plain, tmp_path, manifest(tmp_path, tables.replace("aarch64", "x86_64")), naming=["NOT_SET"])


def test_refuse_stops_with_its_reason_when_its_condition_holds(tmp_path, plain):
    flag = manifest(tmp_path, '[[refuse]]\nreason = "no debug builds"\nwhen = { on = "${DEBUG}" }')
    refused(plain, tmp_path, flag, env={"DEBUG": 1}, naming=["truewheel.toml:1: no debug builds"])
    assert added(repair(plain, tmp_path, flag, env={"DEBUG": 0})) == {EXTENSION}
