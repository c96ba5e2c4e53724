import os
from dataclasses import dataclass

import pytest
from support.paged_index import PagedIndex
from support.s3 import Bucket, minio
from support.tool import truewheel
from support.web import NO_PROXIES, Site, make_certificate


@pytest.fixture(autouse=True)
def _nothing_of_this_machine(monkeypatch):
    """No test sees the proxies, keys or installer settings of whoever runs it."""
    for name in list(os.environ):
        if name in NO_PROXIES or name.startswith(("AWS_", "R2_")):
            monkeypatch.delenv(name)


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("certificate"))


@pytest.fixture(scope="session")
def servers(tmp_path_factory, certificate):
    with minio(tmp_path_factory.mktemp("s3")) as plain, minio(tmp_path_factory.mktemp("r2"), certificate) as secure:
        yield plain, secure


@dataclass
class Stores:
    """Two servers with their own keys: `aws` behind `front`, which logs and spoils requests, and `r2` on HTTPS."""

    aws: Bucket
    r2: Bucket
    front: Site
    flags: list
    env: dict

    def run(self, command, *arguments, env=None, **options):
        return truewheel("index", command, *arguments, *self.flags, env=self.env | (env or {}), **options)

    def state(self):
        return self.aws.state(), self.r2.state()


@pytest.fixture
def stores(servers, certificate):
    aws, r2 = map(Bucket, servers)
    with Site(behind=aws.server.port) as front:
        flags = ["--store", front.url + aws.folder, "--store", f"R2={r2.server.url}{r2.folder}/"]
        env = aws.server.variables("AWS") | r2.server.variables("R2") | {"SSL_CERT_FILE": certificate}
        yield Stores(aws, r2, front, flags, env)


@pytest.fixture
def index(tmp_path, servers):
    with Site(behind=servers[0].port) as front:
        yield PagedIndex(tmp_path, Bucket(servers[0]), front)
