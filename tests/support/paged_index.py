"""An index whose pages are in a bucket, as outsiders see it: Python's HTML and JSON parsers, pip and uv."""

import hashlib
import io
import json
import os
import sys
import tempfile
import zipfile
from email.parser import BytesParser
from html.parser import HTMLParser
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import unquote, urldefrag, urljoin
from urllib.request import ProxyHandler, build_opener

from support.install import TOOLS
from support.s3 import Bucket
from support.tool import run, truewheel
from support.wheels import make_wheel

PIP = [sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check", "--no-cache-dir"]
UV = [TOOLS / "uv", "--no-config", "--no-cache"]
INSTALLERS = {"pip": [*PIP, "install"], "uv": [*UV, "pip", "install", "--python", sys.executable]}
ALONE = {"PIP_CONFIG_FILE": os.devnull} | dict.fromkeys(name for name in os.environ if name.startswith("UV_"))


def pure_wheel(folder, name="demo", version="1.0", *, text="", python=">=3.8", requires=(), tag="py3-none-any", **more):
    """Its module, named as the wheel in lower case, holds `text`."""
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nRequires-Python: {python}\n"
    metadata += "".join(f"Requires-Dist: {requirement}\n" for requirement in requires)
    members = {f"{name.lower()}.py": text, **more, f"{name}-{version}.dist-info/METADATA": metadata}
    return make_wheel(folder, members, name=name, version=version, tag=tag, purelib=True)


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def fetch(url):
    """Without keys, as an installer does."""
    with build_opener(ProxyHandler({})).open(url) as reply:
        return reply.read()


class Anchors(HTMLParser):
    """`found` has the attributes of each link, by its text."""

    def __init__(self, page):
        super().__init__()
        self.found, self.open = {}, None
        self.feed(page.decode())

    def handle_starttag(self, tag, attributes):
        self.open = dict(attributes) if tag == "a" else None

    def handle_data(self, text):
        if self.open is not None:
            assert text not in self.found
            self.found[text], self.open = self.open, None


class PagedIndex:
    """One bucket. The tool reaches it through `front`, and the readers do not."""

    def __init__(self, folder, bucket: Bucket, front):
        self.folder, self.bucket, self.front = folder, bucket, front
        self.url = f"{bucket.server.url}{bucket.folder}/"
        self.flags, self.env = ["--store", front.url + bucket.folder], bucket.server.variables("AWS")

    def run(self, command, *arguments, **options):
        return truewheel("index", command, *arguments, *self.flags, env=self.env, **options)

    def put(self, *paths, **options):
        for path in paths:
            self.bucket.put(path.name, path.read_bytes(), **options)

    def projects(self):
        names = [project["name"] for project in json.loads(fetch(f"{self.url}index.json"))["projects"]]
        for copy in ("", "index.html"):
            links = Anchors(fetch(self.url + copy)).found
            assert [name for name, link in links.items() if link["href"] == f"{name}/"] == names
        return names

    def copies(self, project):
        """The files of each copy of the page that exists, by name, as PEP 691 would give them."""
        copies = []
        for copy in ("index.json", "", "index.html"):
            try:
                page = fetch(f"{self.url}{project}/{copy}")
            except HTTPError as error:
                error.close()
                continue
            if copy == "index.json":
                files = json.loads(page)["files"]
            else:
                files = [as_json(name, link) for name, link in Anchors(page).found.items()]
            copies.append({file["filename"]: file for file in files})
        return copies

    def assert_nothing_false(self, project, copies=None):
        """Whatever any copy says of a stored file is true of the bytes that are served."""
        for file in (file for copy in copies or self.copies(project) for file in copy.values()):
            url = urljoin(f"{self.url}{project}/", file["url"])
            if not url.startswith(self.url):
                continue
            data = fetch(url)
            assert unquote(url).endswith(f"/{file['filename']}")
            assert file["hashes"] in ({}, {"sha256": sha256(data)})
            assert file.get("size", len(data)) == len(data)
            if "core-metadata" in file:
                with zipfile.ZipFile(io.BytesIO(data)) as archive:
                    (metadata,) = (archive.read(name) for name in archive.namelist() if name.endswith("/METADATA"))
                assert fetch(f"{url}.metadata") == metadata
                assert file["core-metadata"] == {"sha256": sha256(metadata)}
                assert file.get("requires-python") == BytesParser().parsebytes(metadata)["Requires-Python"]

    def files(self, project="demo"):
        """The page, whose three copies must be alike and true."""
        first, second, third = self.copies(project)
        assert first == second == third
        self.assert_nothing_false(project, [first])
        return first

    def assert_complete(self, names, project="demo"):
        files = self.files(project)
        assert set(files) == set(names)
        assert all(file["hashes"] and file["core-metadata"] for file in files.values())
        assert project in self.projects()

    def install(self, installer, *arguments, index=None, **options):
        """Returns the folder that it installed into, and the installer's log."""
        target = Path(tempfile.mkdtemp(dir=self.folder))
        command = [*INSTALLERS[installer], "--index-url", index or self.url, "--target", target, *arguments]
        result = run(*command, env=ALONE, **options)
        return target, result.stdout + result.stderr


def as_json(name, link):
    def hashes(text):
        return dict([text.split("=")]) if "=" in text else {}

    url, fragment = urldefrag(link["href"])
    file = {"filename": name, "url": url, "hashes": hashes(fragment)}
    file |= {key: link[f"data-{key}"] for key in ("requires-python", "upload-time") if f"data-{key}" in link}
    if "data-core-metadata" in link:
        file["core-metadata"] = hashes(link["data-core-metadata"]) or True
    if "data-yanked" in link:
        file["yanked"] = link["data-yanked"] or True
    if "data-size" in link:
        file["size"] = int(link["data-size"])
    return file
