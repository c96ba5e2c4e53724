"""Steps of GitHub workflows, run by bash as GitHub would, and actionlint."""

import re
import textwrap

from support.conda import conda
from support.tool import REPO, run

OWN = REPO / ".github/workflows"
TEMPLATES = REPO / "examples/github-workflows"


def run_step(workflow, step, **options):
    """Runs the script of the step whose `id` is `step`."""
    script = re.search(rf"id: {step}\n.*?run: \|\n((?: {{10}}[^\n]*\n)+)", workflow.read_text(), re.DOTALL)[1]
    return run("bash", "-eo", "pipefail", "-c", textwrap.dedent(script), **options)


def actionlint(repository, **options):
    """Judges the repository's workflows, and their calls of each other."""
    return run(conda("actionlint=1.7.12") / "bin/actionlint", cwd=repository, **options)
