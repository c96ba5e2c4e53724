"""The reference's examples of repairing run as written, it lists every finding, and no link in the manual is dead."""

import os
import re

import pytest
from support.declared import examples
from support.importing import module
from support.tool import REPO, TRUEWHEEL, run
from support.wheels import make_wheel, members_of, only_wheel

PAGES = [*sorted(REPO.glob("*.md")), *sorted((REPO / "docs").rglob("*.md"))]


@pytest.mark.parametrize("page", ["reference/repair.md", "reference/auditwheel.md"])
def test_the_commands_repair_a_wheel(tmp_path, page):
    make_wheel(tmp_path / "dist", {"demo/_ext.so": module(tmp_path / "_ext.so", "", "-lyaml")})
    path = f"{TRUEWHEEL.parent}:{os.environ['PATH']}"
    run("bash", "-ec", "".join(examples(page, "sh")), cwd=tmp_path, env={"PATH": path})
    assert any("libyaml" in member for member in members_of(only_wheel(tmp_path / "wheelhouse")))


def test_every_finding_is_listed_under_its_severity():
    table = (REPO / "bundler/audit/finding_codes.h").read_text().partition("environment_finding_kinds[] =")[0]
    listed = {
        (code, section.partition("s\n")[0].lower())
        for section in (REPO / "docs/reference/findings.md").read_text().split("\n## ")
        for code in re.findall(r"^- `([a-z-]+)`", section, re.MULTILINE)
    }
    assert listed == set(re.findall(r'"([a-z-]+)", Severity::(\w+)', table)) != set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(REPO)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_the_pages_that_messages_and_comments_name_exist():
    named = run("git", "grep", "-ohE", r"(^|[ `(])docs/[a-z/-]+\.md", "--", ":!*.md", cwd=REPO).stdout.split()
    assert [name for name in named if not (REPO / name.lstrip("`(")).exists()] == []
