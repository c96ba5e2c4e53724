"""What a repair tells people and programs."""

import contextlib
import json
import os
import pty
import re
import subprocess
import termios

import pytest
from support import elf
from support.repairs import EXTENSION, bundled, platforms, refused, repair, wheel_with
from support.tool import TRUEWHEEL, started, truewheel
from support.wheels import only_wheel

COLOUR = r"\x1b\[[0-9;]*m"
# Quick jobs show no progress. On this clock, a minute passes each time that it is read.
SLOW_TRUEWHEEL = ["faketime", "-f", "@2030-01-01 00:00:00 i60.0", TRUEWHEEL]


def on_a_terminal(*arguments, columns=80, **variables):
    """What the tool writes to a terminal of that width."""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, columns))
    variables = {"PATH": os.environ["PATH"], "TERM": "xterm", "LANG": "C.UTF-8", **variables}
    with started([*SLOW_TRUEWHEEL, *arguments], stdout=terminal, stderr=terminal, env=variables) as process:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError), open(screen, "rb", buffering=0) as file:  # Linux ends a terminal with EIO.
            while piece := file.read(4096):
                shown += piece
    assert process.returncode == 0, shown
    return shown.decode().replace("\r\n", "\n")


@pytest.mark.parametrize("columns", [100, 50])
def test_a_terminal_gets_a_bar_that_is_redrawn_in_place_and_fits(columns, chain, tmp_path):
    shown = on_a_terminal("repair", "-w", tmp_path, chain.wheel, columns=columns)
    frames = re.findall(r"(?<=\r)([^\r\n]+)\r", re.sub(r"\x1b\[[0-9;?]*\w", "", shown))
    assert len(set(frames)) > 2
    assert max(map(len, frames)) <= columns, "a frame that wraps cannot be erased"
    assert only_wheel(tmp_path).name in shown


def test_no_color_is_honoured(chain, tmp_path):
    assert not re.search(COLOUR, on_a_terminal("repair", "-w", tmp_path, chain.wheel, NO_COLOR="1"))


def test_a_log_gets_plain_lines(chain, tmp_path):
    arguments = ["repair", "-w", tmp_path, chain.wheel]
    with started([*SLOW_TRUEWHEEL, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        printed, log = process.communicate()
    assert process.returncode == 0, log
    assert log.count(b"\n") > truewheel(*arguments).stderr.count("\n")
    assert log.endswith(b"\n")
    assert not re.search(b"[\r\x1b\b]", log + printed)


def test_the_summary_says_what_was_bundled_from_where_why_and_how_large(chain, tmp_path):
    log = truewheel("repair", "-w", tmp_path, chain.wheel).stderr
    for fact in (chain.leaf, chain.mid, chain.ext.name, only_wheel(tmp_path).name):
        assert str(fact) in log
    sizes = [float(number) for number in re.findall(r"([\d.]+) ?[kK]i?B", log)]
    assert any(abs(size * 1000 / chain.mid.stat().st_size - 1) < 0.5 for size in sizes)


def test_a_dry_run_prints_the_plan_and_writes_nothing(chain, tmp_path):
    plan = truewheel("repair", "--dry-run", "-w", tmp_path / "out", chain.wheel, env={"TMPDIR": tmp_path}).stdout
    assert list(tmp_path.iterdir()) == []
    repaired = repair(chain.wheel, tmp_path)
    for fact in (*bundled(repaired), *platforms(repaired), chain.leaf, EXTENSION, "$ORIGIN/../demo.libs"):
        assert str(fact) in plan


def test_a_dry_run_fails_as_the_repair_would(chain, tmp_path):
    refused(wheel_with(tmp_path, "", chain.mid), tmp_path, "--dry-run", naming=["libmid.so.1"])


def test_the_report_is_the_plan_as_json(chain, tmp_path):
    repaired = repair(chain.wheel, tmp_path, "--report", tmp_path / "report.json")
    report = json.dumps(json.loads((tmp_path / "report.json").read_text()))
    for fact in (repaired.name, *bundled(repaired), chain.leaf, chain.mid, EXTENSION, "$ORIGIN/../demo.libs"):
        assert str(fact) in report
    assert repaired.read_bytes() == repair(chain.wheel, tmp_path).read_bytes()


def test_a_report_that_cannot_be_saved_fails_the_whole_job(chain, tmp_path):
    (tmp_path / "file").touch()
    refused(chain.wheel, tmp_path, "--report", tmp_path / "file/report.json", naming=[tmp_path / "file"])


def test_a_report_never_replaces_an_input(chain, tmp_path):
    wheel = tmp_path / chain.wheel.name
    wheel.write_bytes(chain.wheel.read_bytes())
    refused(wheel, tmp_path, "--report", wheel, status=None, naming=[wheel.name])


def test_show_gives_people_a_tree_with_origins_and_the_tag(chain):
    shown = truewheel("show", chain.wheel).stdout
    for fact in (EXTENSION, "libmid.so.1", "libleaf.so.2", chain.system, "manylinux_2_5_x86_64"):
        assert str(fact) in shown
    assert re.search(r"\d ?[kK]i?B", shown)


STEERING = "\x9b\x85\u202e\u2066"


@pytest.mark.parametrize(
    "command", ["check", "check --json", "show", "show --json", "repair --dry-run", "lddtree", "lddtree --json"]
)
def test_names_from_a_binary_cannot_steer_a_terminal(command, tmp_path):
    name = os.fsdecode(f"lib{STEERING}".encode() + b"\x9bcaf\xc3\xa9.so")
    wheel = wheel_with(tmp_path, "", elf.library(tmp_path / "libodd.so", "", soname=name))
    subject = tmp_path / "_ext.so" if command.startswith("lddtree") else wheel
    with started([TRUEWHEEL, *command.split(), subject], stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        shown = process.communicate()[0].decode()
    assert "café.so" in shown
    assert not set(STEERING) & set(shown)


def test_a_path_is_escaped_for_a_terminal_and_exact_for_a_program(chain, tmp_path):
    output = tmp_path / STEERING
    arguments = ["edit", "--local-version", "x", "-w", output, chain.wheel]
    assert truewheel(*arguments).stdout == f"{only_wheel(output)}\n"
    shown = on_a_terminal(*arguments)
    assert only_wheel(output).name in shown
    assert not set(STEERING) & set(shown)


@pytest.mark.parametrize(("command", "flag", "meant"), [("repair", "--w", "--wheel-dir"), ("show", "--s", "--sysroot")])
def test_a_new_flag_leaves_an_abbreviation_its_meaning(command, flag, meant):
    assert meant in truewheel(command, "demo.whl", flag, status=2).stderr.splitlines()[0]
    assert "could mean" not in truewheel(command, "demo.whl", flag, status=2).stderr


@pytest.mark.parametrize(
    ("command", "flag", "meant"),
    [
        ("index hotfix", "--b", ["--backup", "--build-tag"]),
        ("index publish", "--page", ["--pages", "--pages-folder"]),
        ("repair", "--d", ["--debug-dir", "--dry-run", "--disable-isa-ext-check"]),
    ],
)
def test_an_abbreviation_of_several_new_or_several_older_flags_is_refused(command, flag, meant):
    message = truewheel(*command.split(), "demo", flag, "1", status=2).stderr
    assert "could mean" in message
    assert all(f"`{name}`" in message for name in meant)


def test_a_command_cannot_be_named_after_two_dashes():
    assert "needs the name of a command before `--`" in truewheel("--", "repair", status=2).stderr
