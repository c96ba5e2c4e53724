"""docs/testing.md points at tests that exist."""

import re

from support.tool import REPO


def test_each_known_failure_names_a_test():
    cited = re.findall(r"`(\w+)::(test_\w+)`", (REPO / "docs/testing.md").read_text())
    sources = {area: "".join(path.read_text() for path in (REPO / "tests" / area).glob("*.py")) for area, _ in cited}
    assert len(cited) > 50
    assert [test for area, test in cited if f"def {test}(" not in sources[area]] == []
