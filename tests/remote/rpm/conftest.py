import contextlib
import functools
import http.server
import shutil
import threading

import pytest
from support.elf import library
from support.rpms import build_rpm, create_repository, text_rpm


@pytest.fixture(scope="session")
def vendor(tmp_path_factory):
    """A stand-in for ROCm's repository: two releases side by side, in which runtime and core require each other."""
    top = tmp_path_factory.mktemp("vendor")
    repository = top / "repository"
    for release, suffix, payload in [("6.2", 60200, "w1.xzdio"), ("6.10", 61000, "w1.zstdio")]:
        lib = f"/opt/sdk-{release}/lib"
        runtime = library(top / release / "libruntime.so.1", f"int runtime(void) {{ return {suffix}; }}")
        source = "int runtime(void); int blas(void) { return runtime(); }"
        blas = library(top / release / "libblas.so.4", source, runtime, "-Wl,-rpath,$ORIGIN")
        core = {"path": f"/opt/sdk-{release}/version", "tags": "Requires: sdk-runtime"}
        text_rpm(repository, "sdk-core", f"{release}.0.{suffix}", **core)
        for name, version, file, tags in [("runtime", 1, runtime, "Requires: sdk-core"), ("blas", 4, blas, "")]:
            script = f"install -D {file} .{lib}/{file.name}; ln -s {lib}/{file.name} .{lib}/lib{name}.so"
            files = f"%dir %attr(2775,root,root) {lib}\n{lib}/*"
            options = {"tags": tags, "script": script, "files": files, "payload": payload}
            build_rpm(repository, f"sdk-{name}", f"{version}.0.{suffix}", **options)
    text_rpm(repository, "sdk-headers", path="/opt/include/sdk.h", arch="noarch")
    text_rpm(repository, "sdk-core", "9.0", arch="aarch64")
    return create_repository(repository)


@pytest.fixture
def vendor_copy(vendor, tmp_path):
    return shutil.copytree(vendor, tmp_path / "copy")


@pytest.fixture
def serve():
    """Serves a folder on the loopback address and returns its URL."""
    with contextlib.ExitStack() as stack:

        def start(folder):
            handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
            server = stack.enter_context(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
            threading.Thread(target=server.serve_forever, args=(0.02,)).start()
            stack.callback(server.shutdown)
            return f"http://127.0.0.1:{server.server_port}"

        yield start
