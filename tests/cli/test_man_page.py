"""The man page says all that the help says, as mandoc, groff and man read it."""

import re

from cli.help_pages import COMMON_FLAGS, all_pages, on_one_line
from support.tool import PREFIX, run, truewheel


def test_mandoc_and_groff_have_no_complaint():
    page = truewheel("man").stdout
    complaints = run("mandoc", "-Tlint", "-Wwarning", input=page, status=None).stdout.splitlines()
    assert [line for line in complaints if "missing date" not in line] == []
    assert run("groff", "-man", "-ww", "-z", "-Tutf8", input=page).stderr == ""


def test_it_has_every_command_with_its_flags_and_examples():
    shown = run("groff", "-man", "-Tutf8", "-P-cbou", input=truewheel("man").stdout).stdout
    opening, *rest = re.split(r"^(TRUEWHEEL(?: [A-Z_-]+)+)$", shown, flags=re.MULTILINE)
    chapters = {"TRUEWHEEL": opening, **dict(zip(rest[::2], rest[1::2], strict=True))}
    assert list(chapters) == [page.name.upper() for page in all_pages()]
    for page in all_pages():
        chapter = on_one_line(chapters[page.name.upper()].replace("\\\n", ""))
        entries = [entry for section in page.sections.values() for entry in section.items()]
        told = [f"{term} {text}" for term, text in entries if not page.words or term not in COMMON_FLAGS]
        for text in [page.usage.removeprefix("Usage: "), page.description, *told, *page.examples]:
            assert text.replace("`", "") in chapter, page.name


def test_it_is_the_same_at_any_time():
    assert run("faketime", "2040-02-03", PREFIX / "bin/truewheel", "man").stdout == truewheel("man").stdout


def test_man_finds_it_under_both_names():
    assert (PREFIX / "share/man/man1/truewheel.1").read_text() == truewheel("man").stdout
    for name in ["truewheel", "repair_wheel"]:
        assert "TRUEWHEEL REPAIR_WHEEL" in run("man", "-M", PREFIX / "share/man", name).stdout


def test_an_argument_may_still_be_called_man():
    assert "`man` is not a well-known library" in truewheel("provides", "man", status=1).stderr
