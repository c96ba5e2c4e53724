import pytest
from support.environments import Venv


@pytest.fixture
def venv(tmp_path):
    return Venv(tmp_path)
