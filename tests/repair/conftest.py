import pytest
from support import repairs


@pytest.fixture(scope="session")
def chain(tmp_path_factory):
    """See `repairs.chain`. It is shared: a test that changes a file makes its own."""
    return repairs.chain(tmp_path_factory.mktemp("chain"))
