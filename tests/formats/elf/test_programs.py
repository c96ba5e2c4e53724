"""Programs in a wheel still start: the kernel reads their headers too."""

import pytest
from support import elf
from support.repairs import refused
from support.soundness import LINKERS, PF_W, PF_X, segments
from support.tool import CACHE, run
from support.wheels import read_member

MAIN = "int leaf(void); char bss[8 << 20]; int main(void) { return leaf() + 2 + bss[77]; }"
PROGRAM = "demo/bin/tool"


def assert_starts(build, program, *flags):
    run(program, status=42, env={"LD_LIBRARY_PATH": build.system})
    shipped = build.ship(build.wheel({PROGRAM: program}), *flags) / PROGRAM
    run(shipped, status=42)
    assert not any(load.p_flags & PF_W and load.p_flags & PF_X for load in segments(shipped, "PT_LOAD"))
    return shipped


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("kind", ["-pie", "-no-pie"])
@pytest.mark.parametrize("search", ["none", pytest.param("short", marks=pytest.mark.slow)])
def test_a_c_program_with_a_large_bss(linker, kind, search, build):
    """NixOS/patchelf#244, #152; ROCm/TheRock#4656"""
    flags = [kind, *LINKERS[linker], *([elf.rpath("/x")] if search == "short" else [])]
    program = elf.program(build.folder / "tool", MAIN, build.leaf(), *flags)
    shipped = assert_starts(build, program, "--ldpaths", build.system)
    assert " main\n" in run("nm", shipped).stdout


@pytest.mark.parametrize("kind", ["-pie", "-no-pie"])
def test_a_program_whose_constants_come_first(kind, build):
    """NixOS/patchelf#531"""
    source = MAIN.replace("+ 2", "+ two[0]").replace("char bss", "const volatile int two[9] = {2}; char bss")
    flags = [kind, *LINKERS["lld"], "-Wl,--no-rosegment,--build-id=none", build.search]
    assert_starts(build, elf.program(build.folder / "tool", source, build.leaf(), *flags))


def with_payload(program):
    program.write_bytes(program.read_bytes() + b"the payload")
    return program


def test_a_program_with_a_payload_at_its_end_is_not_grown(build):
    """denoland/deno#19961"""
    program = with_payload(elf.program(build.folder / "tool", MAIN, build.leaf(), build.search))
    refused(build.wheel({PROGRAM: program}), build.folder, naming=[PROGRAM, "trailing data"])


@pytest.mark.parametrize("flags", [[], [elf.rpath("/the/build")]], ids=["untouched", "build-path-removed"])
def test_a_payload_stays_last_when_the_program_need_not_grow(flags, build):
    assert_starts(build, with_payload(elf.program(build.folder / "tool", "int main(void) { return 42; }", *flags)))
    assert read_member(build.repaired, PROGRAM).endswith(b"the payload")


def test_strip_spares_a_launcher(build):
    """pypa/auditwheel#719"""
    program = elf.program(build.folder / "tool", MAIN, build.leaf(), build.search)
    site = build.ship(build.wheel({"demo-1.0.data/scripts/tool": program}), "--strip")
    run(site / "bin/tool", env={"PYTHONPATH": site}, status=42)


GO_PROGRAMS = {
    "external": 'package main\n// int leaf(void);\nimport "C"\nimport "os"\nfunc main() { os.Exit(int(C.leaf()) + 2) }',
    "internal": 'package main\nimport ("net"; "os")\nfunc main() { os.Exit(int(net.ParseIP("1.2.3.42")[15])) }',
}


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["exe", "pie"])
@pytest.mark.parametrize("linker", GO_PROGRAMS)
def test_a_go_program(linker, mode, build):
    """NixOS/patchelf#152. Go's own linker takes no C code, so that program gets a declared library."""
    (build.folder / "main.go").write_text(GO_PROGRAMS[linker])
    flags = ["--ldpaths", build.system]
    if linker == "external":
        build.leaf()
        link = f"-L{build.system} -l:libleaf.so.1"
    else:
        # Its search path must grow, as it does for a program that opens a declared library.
        manifest = build.folder / "truewheel.toml"
        manifest.write_text(f'[[library]]\nname = "{build.leaf().name}"\nneeded-by = ["{PROGRAM}"]\n')
        link, flags = "", [*flags, "--manifest", manifest]
    variables = {"GOCACHE": CACHE / "go", "CGO_ENABLED": 1, "CGO_LDFLAGS": link, "GOPROXY": "off"}
    go = "/usr/lib/go-1.19/bin/go"
    command = [go, "build", f"-buildmode={mode}", f"-ldflags=-linkmode={linker}", "-o", "tool", "main.go"]
    run(*command, cwd=build.folder, env=variables)
    assert elf.dynamic(assert_starts(build, build.folder / "tool", *flags))["RPATH"] == ["$ORIGIN/../../demo.libs"]


@pytest.mark.slow
@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("model", ["pic", "static"])
def test_a_rust_program(linker, model, build):
    """NixOS/patchelf#546"""
    source = 'extern "C" { fn leaf() -> i32; } fn main() { std::process::exit(unsafe { leaf() } + 2) }'
    link = [f"-Clink-arg={flag}" for flag in (build.leaf(), build.search, *LINKERS[linker])]
    run("/usr/bin/rustc", f"-Crelocation-model={model}", *link, "-o", build.folder / "tool", "-", input=source)
    assert_starts(build, build.folder / "tool")


def bolted(build):
    plain = elf.program(build.folder / "plain", MAIN, build.leaf(), build.search, "-Wl,-q")
    run("llvm-bolt-22", plain, "-o", build.folder / "tool")
    return build.folder / "tool"


@pytest.mark.slow
def test_a_program_that_bolt_rewrote(build):
    assert_starts(build, bolted(build))


@pytest.mark.slow
def test_a_strip_that_breaks_bolts_layout_is_named(build):
    """llvm/llvm-project#56738"""
    program = bolted(build)
    run("strip", "-o", build.folder / "stripped", program)
    assert run(build.folder / "stripped", status=None).returncode != 42
    refused(build.wheel({PROGRAM: program}), build.folder, "--strip", naming=[PROGRAM, "strip damaged the file"])
