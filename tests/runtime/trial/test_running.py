"""How `try` installs and runs a wheel, and how each way of ending is reported."""

import json
import os
import re
import signal
import sys
import sysconfig
import time

import pytest
from support import elf
from support.importing import module, portable_wheel, unpacked
from support.install import install
from support.repairs import new_folder
from support.tool import TRUEWHEEL, run, started, truewheel
from support.trials import BOTH_WAYS, at_import, plugin, tried, wheel_running
from support.unprivileged import BOUND_BY_MODES, bound_truewheel, with_mode
from support.wheels import data_range, make_wheel, read_member

both_ways = pytest.mark.parametrize("way", BOTH_WAYS, ids=["hidden", "watched"])


def extension(folder, name, body=""):
    return module(new_folder(folder) / f"{name}.so", at_import(body))


@both_ways
@pytest.mark.parametrize(
    ("body", "verdict", "words"),
    [
        ("*(volatile int*)0 = 1;", "crashed", "a segmentation fault, in `demo/_ext.so`"),
        ("abort();", "crashed", "an abort"),
        ("__builtin_trap();", "illegal-instruction", "on this processor, in `demo/_ext.so`"),
        ("exit(0);", "failed", "importing `demo` exited with status 0"),
        ("for (;;) pause();", "hung", "importing `demo` hung"),
    ],
)
def test_each_bad_ending_has_its_verdict(tmp_path, way, body, verdict, words):
    limit = ["--timeout", "5"] if verdict == "hung" else []
    assert words in tried(wheel_running(tmp_path, body), *way, *limit, verdict=verdict).said


def test_the_place_of_a_crash_is_the_one_that_binutils_give(tmp_path):
    wheel = wheel_running(tmp_path, "faulty();", declarations="void faulty(void) { __builtin_trap(); }")
    (address,) = re.findall(r"at (0x\w+)", tried(wheel, verdict="illegal-instruction").said)
    (tmp_path / "file.so").write_bytes(read_member(wheel, "demo/_ext.so"))
    assert run("addr2line", "-f", "-e", tmp_path / "file.so", address).stdout.startswith("faulty\n")


def test_a_crash_is_found_behind_a_shell_and_at_exit(tmp_path):
    wheel = wheel_running(tmp_path, "atexit(abort);")
    assert "apart from the imports, crashed" in tried(wheel, verdict="crashed").said
    tried(wheel, command=["sh", "-c", "python -c 'import demo' || exit 1"], verdict="crashed")
    assert tried(wheel, command=["sh", "-c", "exit 139"], verdict="failed")["status"] == 139


def test_every_extension_module_is_imported_even_after_one_crashes(tmp_path):
    members = {
        "demo/__init__.py": "",
        "demo/a.so": extension(tmp_path, "a", "abort();"),
        "demo/inner/b.abi3.so": extension(tmp_path, "b"),
        "demo/c.cpython-27-x86_64-linux-gnu.so": extension(tmp_path, "c", "abort();"),
        "demo/libplain.so": elf.library(tmp_path / "libplain.so", at_import("abort();")),
        "demo/script.py": "raise SystemExit(1)",
        "tests/__init__.py": "raise SystemExit(1)",
        "space/part/__init__.py": "",
        "demo-1.0.data/platlib/top.py": "",
    }
    wheel = portable_wheel(tmp_path, members)
    results = {each["module"]: each["result"] for each in tried(wheel, verdict="crashed")["imports"]}
    assert results == dict.fromkeys(["demo", "space.part", "top", "demo.inner.b"], "passed") | {"demo.a": "crashed"}
    assert len(tried(wheel, "--import", "demo, top")["imports"]) == 2
    (tmp_path / "truewheel.toml").write_text('optional-members = ["demo/a.so"]')
    assert tried(wheel, "--manifest", tmp_path / "truewheel.toml").codes("warning") == ["crashed"]


def test_modules_that_are_alternatives_are_each_tried_alone(tmp_path):
    body = 'if (getenv("TAKEN")) abort(); setenv("TAKEN", "1", 1);'
    members = {f"demo/{name}.so": extension(tmp_path, name, body) for name in "ab"}
    assert tried(portable_wheel(tmp_path, {"demo/__init__.py": "", **members}))["findings"] == []


def test_an_undefined_symbol_in_a_module_that_is_loaded_late_fails(tmp_path):
    late = module(new_folder(tmp_path) / "late.so", "int absent(void); int use(void) { return absent(); }")
    wheel = portable_wheel(tmp_path, {"demo/__init__.py": "", "demo/late.so": late})
    assert "undefined symbol: absent" in tried(wheel, verdict="failed").said


def test_a_module_that_cannot_be_imported_first_is_a_warning_and_absent_libraries_are_told_once(tmp_path):
    source = """#include <Python.h>
    PyMODINIT_FUNC PyInit_late(void) { return PyErr_Format(PyExc_ImportError, "circular import (demo/late.so)"); }"""
    late = elf.library(tmp_path / "late.so", source, f"-I{sysconfig.get_path('include')}")
    assert tried(portable_wheel(tmp_path, {"demo/__init__.py": "", "demo/late.so": late})).codes("warning") == [
        "failed"
    ]
    members = {f"demo/{n}.so": module(tmp_path / f"{n}.so", "", plugin(tmp_path, f"lib{n}gone.so.1")) for n in "abc"}
    report = tried(portable_wheel(tmp_path, {"demo/__init__.py": "", **members}), verdict="failed")
    assert report.codes("error") == ["failed", "library-not-found"]
    assert all(f"`lib{n}gone.so.1`" in report.said for n in "abc")


def test_a_package_may_import_its_own_name_from_a_folder_of_its_own(tmp_path):
    source = "import sys\nsys.path.insert(0, __path__[0])\ndel sys.modules['demo']\nimport demo\nassert demo.inner"
    tried(portable_wheel(tmp_path, {"demo/__init__.py": source, "demo/demo.py": "inner = True"}))


def test_an_import_must_do_with_the_requirements_and_a_command_has_all(tmp_path):
    members = {"demo/__init__.py": "import elftools"}
    wheel = portable_wheel(tmp_path, members)
    assert "add it to the wheel's requirements" in tried(wheel, verdict="failed").said
    tried(wheel, command=["python", "-c", "import demo"])
    tried(portable_wheel(tmp_path, members, requires=["pyelftools"]))
    extra = portable_wheel(tmp_path, {"demo/__init__.py": "", "demo_plots.py": "import elftools"})
    assert tried(extra).codes("warning") == ["failed"]


@both_ways
def test_the_wheel_is_tried_and_not_its_installed_copy_or_its_source(tmp_path, way):
    old = portable_wheel(tmp_path, {"demo/__init__.py": "", "demo/gone/__init__.py": "", "gone.py": ""}, version="0.9")
    site, project = unpacked(tmp_path, old), new_folder(tmp_path)
    before = sorted(site.rglob("*"))
    (project / "demo.py").write_text("raise SystemExit('the source')")
    code = """import demo, importlib.metadata as m, importlib.util as u
assert demo.new and m.version("demo") == "1.0" and not u.find_spec("demo.gone") and not u.find_spec("gone")"""
    wheel = portable_wheel(tmp_path, {"demo/__init__.py": "new = True"})
    tried(wheel, *way, "--site-packages", site, command=["python", "-c", code], cwd=project)
    assert sorted(site.rglob("*")) == before


def test_a_command_has_the_users_time_zone(tmp_path):
    command = ["sh", "-c", 'test "$TZ" = JST-9']
    tried(portable_wheel(tmp_path, {"demo/__init__.py": ""}), command=command, env={"TZ": "JST-9"})


@both_ways
def test_a_command_has_scripts_data_tools_and_its_folder_and_runs_once(tmp_path, way):
    members = {
        "demo/__init__.py": "def main():\n    print('entry')",
        "demo-1.0.dist-info/entry_points.txt": "[console_scripts]\ndemo-cli = demo:main\n",
        "demo-1.0.data/scripts/plain": "#!python\nimport sys; print(open(sys.prefix + '/share/demo.txt').read())",
        "demo-1.0.data/data/share/demo.txt": "data",
    }
    project, results, scratch = new_folder(tmp_path), new_folder(tmp_path), tmp_path / "it's a scratch"
    scratch.mkdir()
    (project / "test_it.py").write_text("import demo\ndef test(): assert 'site-packages' in demo.__file__")
    script = f"demo-cli >>log; plain | tee -a log; git --version; pytest -q --junitxml={results}/out.xml"
    wheel = portable_wheel(tmp_path, members)
    report = tried(wheel, *way, command=["bash", "-ec", script], cwd=project, env={"TMPDIR": scratch})
    assert (project / "log").read_text() == "entry\ndata\n"
    assert "1 passed" in report.stderr
    assert (results / "out.xml").exists()
    assert list(scratch.iterdir()) == []


@both_ways
def test_an_installer_in_the_command_leaves_the_real_site_packages_alone(tmp_path, way):
    old, new = (portable_wheel(tmp_path, {"dep/__init__.py": f"V = {v}"}, name="dep", version=v) for v in "12")
    site, wheel = install(old, tmp_path / "site", "pip"), portable_wheel(tmp_path, {"demo.py": ""})
    before = {path: path.read_bytes() for path in site.rglob("*") if path.is_file()}
    script = f"python -m pip install --no-index {new}; python -c 'import demo, dep; assert dep.V == 2'"
    flags = ["--site-packages", site, "--site-packages", sysconfig.get_path("purelib")]
    tried(wheel, *way, *flags, command=["sh", "-ec", script], cwd=new_folder(tmp_path))
    assert {path: path.read_bytes() for path in site.rglob("*") if path.is_file()} == before


@both_ways
def test_a_script_of_another_python_is_run_by_the_trials_and_an_unused_wheel_is_warned_of(tmp_path, way):
    (tmp_path / "runner").write_text("#!/usr/bin/python3\nimport demo\n")
    (tmp_path / "runner").chmod(0o755)
    wheel = portable_wheel(tmp_path, {"demo.py": ""})
    assert tried(wheel, *way, command=[tmp_path / "runner"])["findings"] == []
    assert tried(wheel, *way, command=["true"]).codes("warning") == ["wheel-unused"]


def test_a_requirement_may_be_installed_as_editable(tmp_path):
    project = new_folder(tmp_path)
    (project / "dep.py").touch()
    origin = json.dumps({"url": project.as_uri(), "dir_info": {"editable": True}})
    dep = portable_wheel(tmp_path, {"dep.pth": str(project), "dep-1.0.dist-info/direct_url.json": origin}, name="dep")
    tried(
        portable_wheel(tmp_path, {"demo.py": "import dep"}, requires=["dep"]),
        "--site-packages",
        unpacked(tmp_path, dep),
    )


def test_a_wheel_whose_only_module_is_private_must_import(tmp_path):
    tried(portable_wheel(tmp_path, {"_inner.py": "raise ValueError"}), verdict="failed")


def test_a_folder_that_the_run_locks_is_removed_all_the_same(tmp_path):
    scratch, wheel = new_folder(tmp_path), portable_wheel(tmp_path, {"demo.py": ""})
    script = 'mkdir -p "$TMPDIR/a/b" && chmod 0 "$TMPDIR/a"'
    bound_truewheel("try", wheel, "--no-hide", "--", "sh", "-c", script, env={"TMPDIR": scratch})
    assert list(scratch.iterdir()) == []


def test_the_machine_is_really_hidden(tmp_path):
    (tmp_path / "secret").touch()
    paths = [str(tmp_path / "secret"), "/usr/include/stdio.h", "/usr/lib/x86_64-linux-gnu/libyaml-0.so.2"]
    command = ["python", "-c", f"import os; print([os.path.exists(path) for path in {paths}])"]
    wheel, folder = wheel_running(tmp_path, ""), new_folder(tmp_path)
    assert "[False, False, False]" in tried(wheel, command=command, cwd=folder).stderr
    assert "[True, True, True]" in tried(wheel, "--no-hide", command=command, cwd=folder).stderr


def is_running(process):
    return (
        os.path.exists(f"/proc/{process}") and "zombie" not in run("cat", f"/proc/{process}/status", status=None).stdout
    )


@both_ways
@pytest.mark.parametrize("is_interrupted", [False, True])
def test_nothing_is_left_running_or_lying_about(tmp_path, way, is_interrupted):
    scratch, note = new_folder(tmp_path), tmp_path / "process"
    code = f"""import os, subprocess, time
child = subprocess.Popen(["sleep", "1000"], start_new_session=True)
open("part", "w").write(str(child.pid)); os.rename("part", "process"); time.sleep({1000 * is_interrupted})"""
    command = [
        TRUEWHEEL,
        "try",
        wheel_running(tmp_path, ""),
        *way,
        "--python",
        sys.executable,
        "--",
        "python",
        "-c",
        code,
    ]
    with started(command, cwd=tmp_path, env={**os.environ, "TMPDIR": str(scratch)}) as process:
        while not note.exists() and process.poll() is None:
            time.sleep(0.05)
        if is_interrupted:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == (-signal.SIGTERM if is_interrupted else 0)
    for _ in range(200):
        time.sleep(0.05 if is_running(note.read_text()) else 0)
    assert not is_running(note.read_text())
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--python", "/absent/python"], "there is no program `/absent/python`"),
        (["--python", "/bin/true"], "is not a Python 3 interpreter"),
        (["--cpu", "Nehalem,bogus"], "does not start"),
        (["--root", "/absent"], "`--root`: `/absent` is not a folder"),
        (["--root", "/usr/share"], "has no `/lib64/ld-linux-x86-64.so.2`"),
        (["--site-packages", "/absent"], "`/absent` is not a folder"),
        (["--reveal", "/absent"], "there is no `/absent`"),
        (["--cpu", "nehalen"], "did you mean `Nehalem`?"),
        (["--import", "a;b"], "`a;b` is not the name of a module"),
        (["--import", "demo", "--", "true"], "not both"),
        (["true"], "a command to run must follow `--`"),
        (["--"], "a command must follow `--`"),
        (["--", "absent-program"], "neither in the wheel's environment nor on PATH"),
    ],
)
def test_bad_usage_is_refused_with_its_cause(tmp_path, words, cause):
    assert cause in truewheel("try", portable_wheel(tmp_path, {"demo.py": ""}), *words, status=2).stderr


@pytest.mark.parametrize(
    ("tag", "members", "cause"),
    [
        ("cp35-cp35m-linux_x86_64", {"demo.py": ""}, "is cpython 3."),
        ("cp399-abi3-linux_x86_64", {"demo.py": ""}, "is cpython 3."),
        ("py3-none-linux_s390x", {"demo.py": ""}, "name a root that can with `--root`"),
        ("py3-none-any", {"demo/data.txt": ""}, "give a command after `--`"),
    ],
)
def test_a_wheel_that_cannot_be_tried_here_is_refused(tmp_path, tag, members, cause):
    assert cause in truewheel("try", make_wheel(tmp_path, members, tag=tag), status=2).stderr


def test_a_damaged_member_is_named(tmp_path):
    wheel = portable_wheel(tmp_path, {"demo.py": "text = 'long enough to be compressed'\n" * 9})
    data = bytearray(wheel.read_bytes())
    data[data_range(wheel, "demo.py").start + 8] ^= 0xFF
    wheel.write_bytes(data)
    assert "demo.py" in truewheel("try", wheel, status=1).stderr


@pytest.mark.slow
def test_a_hang_is_found_with_no_limit_given(tmp_path):
    assert "no headway for 60 seconds" in tried(wheel_running(tmp_path, "for (;;) usleep(9);"), verdict="hung").said


@both_ways
def test_a_current_folder_that_cannot_be_entered_is_named(tmp_path, way):
    wheel, closed = wheel_running(tmp_path, ""), new_folder(tmp_path)
    words = ["try", wheel, "--python", sys.executable, *way]
    # It is closed from within, since only root could enter it afterwards.
    script = 'chmod 700 "$0" && cd "$0" && chmod 0 . && exec "$@"'
    closing = ["sh", "-c", script, closed, *BOUND_BY_MODES, TRUEWHEEL]
    with with_mode(closed, 0o700):
        run(*closing, *words)
        error = run(*closing, *words, "--", "python", "-c", "import demo", status=2).stderr
    assert f"current folder: cannot read `{closed}`: Permission denied" in error
