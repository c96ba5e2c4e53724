"""Debian's packages of any release and architecture, unpacked in a folder. Nothing is installed."""

from support.cache import cached
from support.tool import CACHE, REPO, run


def unpacked_packages(release, port, *packages):
    """A folder with the files of `packages`, which may be apt's patterns, and of all that they depend on.

    The release is the pin, since mirrors keep no particular revision. It is shared: do not change it.
    """

    def make(folder):
        archives = folder / "archives"
        (archives / "partial").mkdir(parents=True)
        apt = [REPO / "ci/release-apt", CACHE / f"apt-{release}-{port}", f"-oAPT::Architectures::={port}"]
        options = [f"-oAPT::Architecture={port}", f"-oDir::Cache::Archives={archives}", "-oDebug::NoLocking=1"]
        fetch = ["install", "--yes", "--download-only", "--no-install-recommends", *packages]
        run(*apt, "update", env={"DEBIAN_RELEASE": release})  # The script's own update does not know the port.
        run(*apt, *options, *fetch, env={"DEBIAN_RELEASE": release})
        for archive in sorted(archives.glob("*.deb")):
            run("dpkg-deb", "--extract", archive, folder / "root")
            archive.unlink()

    return cached(f"debian {release} {port} {' '.join(packages)}", make) / "root"
