"""The help of every command has one style, and its examples are understood."""

import itertools
import re
import shlex

import pytest
from cli.help_pages import COMMON_FLAGS, NOTE, all_pages, on_one_line
from support.tool import REPO, TRUEWHEEL, run, truewheel
from support.web import Site

# A flag's help starts with one of these. Add a verb if none fits.
VERBS = """Accept Add Allow Apply Build Bundle Check Choose Clear Compare Compress Copy Demand Emulate End Fail Fetch
Fill Find Give Import Install Keep Leave Let Link List Look Mark Print Put Read Rely Remove Repair Replace Run Save
Search Send Set Stop Strip Take Try Unpack Update Upload Use Wait Work Write"""
USAGE_ERROR = (
    r"See `.* --help`|has no (option|command)|could mean|must be one of|is required|takes a (whole number|share)"
    r"|not expected|must follow|` needs `--|say what to edit|not both|cannot be combined|internal error"
)


def every_flag():
    return [(page.name, term, text) for page in all_pages() for term, text in page.flags.items()]


def test_the_walk_reaches_subcommands_and_their_flags():
    assert ("truewheel index hotfix", "--store [NAME=]URL") in [flag[:2] for flag in every_flag()]


def test_every_page_has_the_same_parts_and_fits_a_terminal():
    for page in all_pages():
        assert page.text.isascii(), page.name
        assert [line for line in page.text.splitlines() if len(line) > 80 or line.endswith(" ")] == []
        assert re.fullmatch(r"[A-Z].*\.", page.summary), page.name
        assert page.usage.startswith(f"Usage: {page.name} ")
        assert page.description.endswith("."), page.name
        assert set(page.sections["Common options"]) == COMMON_FLAGS, page.name
        assert page.examples, page.name
        assert all(" ".join(page.words) in example for example in page.examples), page.name
        assert page.text.count("`") % 2 == 0, page.name


def test_every_entry_is_sentences_and_then_notes():
    for page in all_pages():
        for term, text in (entry for section in page.sections.values() for entry in section.items()):
            assert re.fullmatch(rf"[A-Z].*\.( {NOTE})*", text), (page.name, term)


def test_a_flag_is_an_imperative_that_leaves_defaults_and_repeats_to_its_notes():
    for name, term, text in every_flag():
        assert text.split()[0] in VERBS.split(), (name, term)
        assert not re.search(r"by default|\(default|the default|repeat|\$[A-Z]", re.sub(NOTE, "", text)), (name, term)


def test_a_flag_has_one_name_for_its_value():
    names = {}
    for _, term, _ in every_flag():
        flag, value = re.fullmatch(r"(?:-\w, )?(--[a-z-]+) ?([A-Z_.,:=\[\]]*)", term).groups()
        names.setdefault(flag, set()).add(value)
    # These two mean different things in different commands.
    assert {flag for flag, values in names.items() if len(values) > 1} == {"--dest", "--html"}


def test_the_help_speaks_only_of_flags_and_commands_that_exist():
    flags = {re.search(r"--[a-z-]+", term)[0] for _, term, _ in every_flag()}
    commands = {page.name for page in all_pages()}
    for page in all_pages():
        text = on_one_line(page.text)
        assert set(re.findall(r"`(--[a-z-]+)", text)) <= flags, page.name
        assert set(re.findall(r"`(truewheel(?: [a-z][a-z_-]*)+)", text)) <= commands, page.name


def test_the_first_page_has_the_exit_statuses_and_every_variable_that_no_flag_shows():
    first = all_pages()[0]
    assert list(first.sections["Exit status"]) == ["0", "1", "2"]
    sources = [path for layer in REPO.glob("*/CMakeLists.txt") for path in layer.parent.rglob("*.cpp")]
    code = "".join(path.read_text() for path in sources if not path.is_relative_to(REPO / "tests"))
    read = set(re.findall(r'(?:environment_variable|getenv)\("(\w+)"\)', code))
    assert "SOURCE_DATE_EPOCH" in read
    shown = ", ".join(first.sections["Environment"]).upper().split(", ")
    shown += re.findall(r"\[env: (\w+)\]", "".join(text for _, _, text in every_flag()))
    # `sdk cuda` only hands the last on to a build.
    assert {name.upper() for name in read} - set(shown) <= {"HOME", "PATH", "CUDA_ROOT"}


def test_a_group_alone_prints_its_help_and_repair_wheel_has_its_own():
    assert truewheel("index").stdout == truewheel("index", "-h").stdout
    assert "Usage: repair_wheel [OPTIONS] IN_DIR OUT_DIR" in run(TRUEWHEEL.with_name("repair_wheel"), "-h").stdout


@pytest.fixture
def empty_server():
    with Site() as site:
        yield site.url


def test_every_example_gets_past_the_parser(tmp_path, empty_server):
    """They run for real, in an empty folder and with no other program at hand, so most fail for want of an input."""
    alone = {"PATH": tmp_path, "HOME": tmp_path, "VIRTUAL_ENV": None, "CONDA_PREFIX": None, "no_proxy": "*"}
    alone |= {"AWS_ACCESS_KEY_ID": "key", "AWS_SECRET_ACCESS_KEY": "secret", "AWS_SESSION_TOKEN": None}
    for example in (example for page in all_pages() for example in page.examples):
        line = re.search(r"\b(truewheel|repair_wheel) [^)]*", example)[0]
        assert "://" not in line.replace("https://example.org/", ""), example
        words = shlex.split(line.replace("https://example.org/", f"{empty_server}/"))
        program, *arguments = itertools.takewhile(lambda word: word not in (">", "|"), words)
        result = run(TRUEWHEEL.with_name(program), *arguments, cwd=tmp_path, env=alone, status=None)
        assert result.returncode in (0, 1, 2), example
        assert not re.search(USAGE_ERROR, result.stderr), (example, result.stderr)
