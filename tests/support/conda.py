"""Packages from conda-forge, through rattler: conda's own client library, which comes from PyPI."""

import asyncio

import rattler
from rattler.networking import RetryMiddleware

from support.cache import cached
from support.tool import CACHE


async def create_environment(prefix, specifications, platform, **solving):
    """`solving` are options of `rattler.solve`."""
    client = rattler.Client([RetryMiddleware()])
    records = await rattler.solve(
        ["conda-forge"],
        specifications,
        gateway=rattler.Gateway(cache_dir=CACHE / "conda-index", client=client),
        platforms=[platform, "noarch"],
        **solving,
    )
    options = {"cache_dir": CACHE / "conda-packages", "client": client, "show_progress": False}
    await rattler.install(records, prefix, platform=platform, **options)


def conda(*specifications):
    """The prefix of an environment with pinned packages. It is shared: do not change it."""

    def create(folder):
        here = {"virtual_packages": rattler.VirtualPackage.detect(), "add_pip_as_python_dependency": True}
        asyncio.run(create_environment(folder / "env", specifications, rattler.Subdir.current(), **here))

    return cached(f"conda-forge {' '.join(specifications)}", create) / "env"
