"""What was typed for the last release keeps working. That release is run beside today's, and says what to expect."""

import functools
import json
import re
import shutil
import sys
import zipfile
from xml.etree import ElementTree

import pytest
from support import elf
from support.declared import PORTABLE, VALUE, manifest
from support.gpu_sdks import UNSET, bare, cuda_stand_ins, rocm_stand_in, write
from support.last_release import TODAY, last_release, lost
from support.repairs import bundled_stems, new_folder, repair, wheel_with
from support.rpms import create_repository, text_rpm
from support.tool import run
from support.web import NO_PROXIES, Site
from support.wheels import make_wheel

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def old():
    return last_release()


@functools.cache
def interface(release):
    """From the completion script: each command's flags, with None for a switch and otherwise the values to choose."""
    script = release("completion", "bash").stdout
    pages = re.findall(r"^ *'truewheel ?(.*)'\) words='.*' flags='(.*)' ;;$", script, re.MULTILINE)
    commands = {command: dict.fromkeys(flags.split()) for command, flags in pages}
    for patterns, choices in re.findall(r"^ *(.*)\) words='(.*)' flags= ;;$", script, re.MULTILINE):
        for command, flag in re.findall(r"'truewheel (.*?) (-\S+)'", patterns):
            commands[command][flag] = set(choices.split())
    assert commands["sdk cuda"]["--from-wheels"] and "index hotfix" in commands
    return commands


def answer(release, command, flag, takes_value):
    """What the parser makes of a flag, with no work done: a value is left out, or a switch is given one."""
    if takes_value:
        words = [flag]
    elif any(common.startswith(flag) for common in ["--help", "--verbose", "--version", "-h", "-v", "-V"]):
        words = [flag, "--help"]
    else:
        words = [f"{flag}=x"]
    result = release(*command.split(), *words, status=None)
    return result.returncode, result.stdout, result.stderr


def test_every_command_and_flag_is_still_taken(old):
    for command, flags in interface(old).items():
        for flag, choices in flags.items():
            assert flag in interface(TODAY)[command], (command, flag)
            now = interface(TODAY)[command][flag]
            assert (now is None) == (choices is None), (command, flag)
            assert not now or (choices and choices <= now), (command, flag)
            TODAY(*command.split(), flag, *([] if choices is None else [min(choices, default="1")]), "--help")
    assert "IN_DIR" in run(TODAY.prefix / "bin/repair_wheel", "--help").stdout


def test_every_abbreviation_means_the_same_flag(old):
    broken, tried = [], 0
    for command, flags in interface(old).items():
        for flag, choices in flags.items():
            ask = functools.partial(answer, command=command, takes_value=choices is not None)
            if flag.startswith("--"):
                starts = [flag[:length] for length in range(3, len(flag))]
                short = [start for start in starts if sum(other.startswith(start) for other in flags) == 1]
                assert not short or ask(old, flag=short[0]) == ask(old, flag=flag)
            elif choices is not None:
                meant = re.search(r"--[\w-]+", ask(old, flag=flag)[2])[0]
                short, flag = [flag], meant
            else:
                continue
            expected = ask(TODAY, flag=flag)
            assert expected[0] == 0 or flag[2:] in expected[2], "the answer must tell one flag from another"
            broken += [f"{command} {each} ({flag})" for each in short if ask(TODAY, flag=each) != expected]
            tried += len(short)
    assert broken == []
    assert tried > 500


def outcome(release, wheel, folder, variables):
    """The exit status of a repair, and what is plain to see in its wheel."""
    output = new_folder(folder)
    status = release("repair", "-w", output, wheel, status=None, env=variables).returncode
    for path in output.iterdir():
        with zipfile.ZipFile(path) as archive:
            libraries = [entry for entry in archive.infolist() if ".libs/lib" in entry.filename]
            stored = {entry.compress_size >= entry.file_size for entry in libraries}
            return status, path.name, bundled_stems(path), stored, {entry.date_time for entry in libraries}
    return status


def repair_variables(folder):
    (folder / "other").mkdir()
    elf.library(folder / "other/libextra.so.1", VALUE)
    elf.library(folder / "other/libmid.so.1", "int mid(void) { return 1; }")
    return {
        "AUDITWHEEL_PLAT": "manylinux_2_28_x86_64",
        "AUDITWHEEL_PATCHER": "none",
        "AUDITWHEEL_ZIP_COMPRESSION_LEVEL": "0",
        "AUDITWHEEL_LD_LIBRARY_PATH": folder / "other",
        "LD_LIBRARY_PATH": folder / "other",
        "SOURCE_DATE_EPOCH": "1700000000",
        "TRUEWHEEL_MANIFEST": write(folder / "m.toml", '[[library]]\nname = "other/libextra.so.1"'),
    }


def test_the_variables_of_a_repair_have_the_same_effect(old, chain, tmp_path):
    variables = repair_variables(tmp_path)
    named = {name for page in interface(old) for name in re.findall(r"\(\$(\w+)\)", old(*page.split(), "-h").stdout)}
    assert named <= {*variables, "TRUEWHEEL_INDEX_URL", *SDK_VARIABLES}
    plain = outcome(old, chain.wheel, tmp_path, {})
    assert outcome(TODAY, chain.wheel, tmp_path, {}) == plain
    for name, value in variables.items():
        before, now = (outcome(release, chain.wheel, tmp_path, {name: value}) for release in (old, TODAY))
        assert now == before != plain, name


def test_strip_names_the_program(old, chain, tmp_path):
    for release in (old, TODAY):
        log = new_folder(tmp_path) / "log"
        write(tmp_path / "strip", f'#!/bin/sh\ntouch {log}\nexec strip "$@"').chmod(0o755)
        repair(chain.wheel, tmp_path, "--strip", tool=release, env={"STRIP": tmp_path / "strip"})
        assert log.exists()


def test_the_variables_of_repair_wheel_choose_the_same_profile(old, tmp_path):
    members = {"torch/lib/libtorch_cpu.so": elf.library(tmp_path / "libtorch_cpu.so", VALUE)}
    make_wheel(tmp_path / "in", members, name="torch")
    # This machine's own libgomp may be too new for the tag.
    search = {"LD_LIBRARY_PATH": elf.library(tmp_path / "lib/libgomp.so.1", VALUE).parent}
    seen = []
    for variables in [
        {},
        {"USE_CUDA": "1", "GPU_ARCH_VERSION": "12.8"},
        {"USE_CUDA": "1", "GPU_ARCH_VERSION": "13.0"},
        {"GPU_ARCH_TYPE": "xpu"},
    ]:
        reports = []
        for release in (old, TODAY):
            command = [release.prefix / "bin/repair_wheel", tmp_path / "in", new_folder(tmp_path)]
            run(*command, "--report", tmp_path / "report.json", env=search | variables)
            (wheel,) = json.loads((tmp_path / "report.json").read_text())["wheels"]
            reports.append([wheel["output"], {each["member"]: each["edit"] for each in wheel["elf_edits"]}])
        assert lost(*reports) == [], variables
        assert reports[0] not in seen
        seen.append(reports[0])


SDK_VARIABLES = {"TRUEWHEEL_CUDA_FROM_WHEELS", "TRUEWHEEL_CUDA_VERSION", "TRUEWHEEL_CUDA_DRIVER"}
SDK_VARIABLES |= {"TRUEWHEEL_ROCM_FROM_WHEELS", "TRUEWHEEL_ROCM_VERSION"}


def test_the_sdk_commands_read_the_same_variables_and_give_the_same_json(old, tmp_path):
    site = cuda_stand_ins(cuda_stand_ins(tmp_path / "site", 12), 13)
    driver = elf.library(tmp_path / "driver/libcuda.so.1", "int cuInit(unsigned flags) { return 0; }")
    rocm_stand_in(tmp_path / "rocm")
    write(tmp_path / "rocm/.info/version", "6.4.1")
    cuda, rocm = ["cuda", "--site-packages", site], ["rocm", "--site-packages", site]
    statuses = set()
    for command, variables in [
        (cuda, {}),
        ([*cuda, "--cuda-version=12"], {}),
        ([*cuda, "--cuda-version=13"], {}),
        (cuda, {"TRUEWHEEL_CUDA_VERSION": "13"}),
        ([*cuda, "--cuda-version=13"], {"TRUEWHEEL_CUDA_FROM_WHEELS": "off"}),
        ([*cuda, "--cuda-version=13", "--components=cuda_driver"], {"TRUEWHEEL_CUDA_DRIVER": driver}),
        (rocm, {"ROCM_HOME": tmp_path / "rocm"}),
        (rocm, {"ROCM_PATH": tmp_path / "rocm"}),
        (rocm, {"ROCM_PATH": tmp_path / "rocm", "TRUEWHEEL_ROCM_VERSION": "7"}),
        (rocm, {"ROCM_PATH": tmp_path / "rocm", "TRUEWHEEL_ROCM_FROM_WHEELS": "on"}),
    ]:
        before, now = (
            bare(release.prefix / "bin/truewheel", "sdk", *command, "--json", env=UNSET | variables, status=None)
            for release in (old, TODAY)
        )
        assert now.returncode == before.returncode, (command, variables, now.stderr)
        assert before.returncode or lost(json.loads(before.stdout), json.loads(now.stdout)) == []
        statuses.add(before.returncode)
    assert 0 in statuses


def test_the_other_commands_give_the_same_json(old, chain, tmp_path):
    repaired = repair(chain.wheel, tmp_path, tool=old)
    text_rpm(tmp_path / "rpms", "notes")
    with Site() as site:
        site.list_files("demo", [repaired])
        for command in [
            ["lddtree", chain.ext],
            ["diff", chain.wheel, repaired],
            ["provides", "--repo", create_repository(tmp_path / "rpms"), "notes"],
            ["index", "list", "demo"],
        ]:
            variables = {**NO_PROXIES, "TRUEWHEEL_INDEX_URL": f"{site.url}/simple"}
            before = old(*command, "--json", env=variables, status=None)
            now = TODAY(*command, "--json", env=variables, status=before.returncode)
            assert json.loads(before.stdout) and lost(json.loads(before.stdout), json.loads(now.stdout)) == [], command


def test_the_policies_and_profiles_keep_their_names(old):
    before, now = (json.loads(release("policies", "--json").stdout) for release in (old, TODAY))
    assert lost(*({policy["name"]: policy for policy in policies} for policies in (before, now))) == []
    before, now = (re.findall(r"^\S+", release("profile", "list").stdout, re.MULTILINE) for release in (old, TODAY))
    assert set() < set(before) <= set(now)


def test_each_kind_of_failure_has_the_same_exit_status(old, chain, tmp_path):
    sound = wheel_with(tmp_path / "sound", VALUE, tag=PORTABLE)
    needy = wheel_with(tmp_path / "needy", VALUE, elf.library(tmp_path / "libnowhere.so.1", ""))
    recent = wheel_with(tmp_path / "recent", "#include <stdlib.h>\nint value(void) { return arc4random(); }")
    pure = make_wheel(tmp_path / "pure", {"demo.py": ""}, tag="py3-none-any")
    damaged = write(tmp_path / sound.name, "no archive")
    wrong = manifest(tmp_path, "no-such-key = 1")
    commands = [[], ["--version"], ["no-such-command"], ["repair"], ["repair", "--no-such-flag", sound]]
    for wheel in [sound, chain.wheel, needy, pure, damaged, tmp_path / "absent" / sound.name]:
        commands += [[name, wheel] for name in ["repair", "check", "show"]] + [["diff", sound, wheel]]
    commands += [
        ["repair", "--allow-pure-python-wheel", pure],
        ["repair", "--plat", "manylinux_2_17_x86_64", recent],
        ["repair", "--plat", "no-such-tag", sound],
        ["repair", wrong, sound],
        ["check", wrong, sound],
        ["check", "--pypi", recent],
        ["check", "--strict", recent],
        ["check", "--ignore", "no-such-code", sound],
        ["edit", "-w", "out", "--set-requirement", "absent==1", sound],
        ["edit", "-w", "out", "--plat", "manylinux_2_17_x86_64", recent],
        ["inject", "-w", "out", "--library", damaged, "--dest", "demo", sound],
        ["lddtree", damaged],
        ["provides", "libnowhere.so.1"],
        ["profile", "show", "no-such-profile"],
        ["sdk", "library", "libnowhere.so.1"],
        ["sysroot", "--repo", tmp_path, "--dest", "root", "notes"],
    ]
    before, now = (
        {
            " ".join(map(str, each)): release(*each, cwd=new_folder(tmp_path), status=None).returncode
            for each in commands
        }
        for release in (old, TODAY)
    )
    assert lost(before, now) == []
    assert set(before.values()) == {0, 1, 2}


# The release's own tests make one faulty wheel for each code.
FAULTY_WHEELS = """
import json, pathlib, runpy, sys
made = {}
for code, make in runpy.run_path("check/test_findings.py")["TRIGGERS"].items():
    folder = pathlib.Path(sys.argv[1], code)
    folder.mkdir()
    result = make(folder)
    made[code] = [str(word) for word in (result if isinstance(result, tuple) else [result])]
print(json.dumps(made))
"""


def test_each_finding_keeps_its_code_severity_and_fields(old, tmp_path):
    faulty = json.loads(run(sys.executable, "-c", FAULTY_WHEELS, tmp_path, cwd=old.source / "tests").stdout)
    old("check", "--strict", "--pypi", "--junit", tmp_path / "check.xml", *faulty["build-path"], status=1)
    assert {case.get("name") for case in ElementTree.parse(tmp_path / "check.xml").iter("testcase")} == set(faulty)

    changes = []
    for code, arguments in faulty.items():
        for flags in [[], ["--strict"], ["--strict", "--ignore", code]]:
            results = [release("check", "--json", *flags, *arguments, status=None) for release in (old, TODAY)]
            reports = [{"status": each.returncode, **json.loads(each.stdout or "{}")} for each in results]
            for wheel in reports[1].get("wheels", []):  # A note fails nothing, so a release may add one.
                wheel["findings"] = [each for each in wheel["findings"] if each["severity"] != "note"]
            changes += lost(*reports, free={"message", "remedy"}, path=" ".join([code, *flags]))
    # The one change that was meant: the changelog has it.
    assert [line for line in changes if not re.match(r"pypi-refusal.*\.member was None", line)] == []


PYTHON_FUNCTIONS = """
import inspect, json, os, truewheel
functions = {name: getattr(truewheel, name) for name in json.loads(os.environ.get("NAMES", "0")) or truewheel.__all__}
facts = lambda call: [str(inspect.signature(call)), type(call()).__name__, os.path.relpath(call())]
print(json.dumps({name: facts(call) for name, call in functions.items()}))
"""


def test_the_python_functions_give_the_same_results(old, tmp_path):
    results = {}
    for release in (old, TODAY):
        prefix = new_folder(tmp_path)
        for folder in ["bin", "share"]:
            (prefix / folder).symlink_to(release.prefix / folder)
        site = prefix / "lib/python3/site-packages"
        shutil.copytree(release.source / "python/truewheel", site / "truewheel")
        variables = {"PYTHONPATH": site, "NAMES": json.dumps(list(results.get(old, [])))}
        results[release] = json.loads(run(sys.executable, "-c", PYTHON_FUNCTIONS, cwd=prefix, env=variables).stdout)
        assert run(sys.executable, "-m", "truewheel", "-V", cwd=prefix, env=variables).stdout == release("-V").stdout
    assert results[TODAY] == results[old] != {}
