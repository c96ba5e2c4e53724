import pytest
from support.cmake_project import CMAKE_VERSIONS, Project


@pytest.fixture(params=CMAKE_VERSIONS)
def project(request, tmp_path):
    return Project(tmp_path, request.param)


@pytest.fixture
def site(tmp_path):
    path = tmp_path / "site packages"
    path.mkdir()
    return path
