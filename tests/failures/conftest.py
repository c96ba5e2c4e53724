"""Failures that other repair tools have been reported for. A docstring names the report; docs/testing.md lists all."""

import pytest
from support.builds import Build


@pytest.fixture
def build(tmp_path):
    return Build(tmp_path)
