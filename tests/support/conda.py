"""Packages from conda-forge, through rattler: conda's own client library, which comes from PyPI."""

import asyncio

import rattler
from rattler.networking import RetryMiddleware

from support.cache import cached
from support.tool import CACHE


async def _create(prefix, specifications):
    client = rattler.Client([RetryMiddleware()])
    records = await rattler.solve(
        ["conda-forge"],
        specifications,
        gateway=rattler.Gateway(cache_dir=CACHE / "conda-index", client=client),
        virtual_packages=rattler.VirtualPackage.detect(),
        add_pip_as_python_dependency=True,
    )
    await rattler.install(records, prefix, cache_dir=CACHE / "conda-packages", client=client, show_progress=False)


def conda(*specifications):
    """The prefix of an environment with pinned packages. It is shared: do not change it."""
    key = f"conda-forge {' '.join(specifications)}"
    return cached(key, lambda folder: asyncio.run(_create(folder / "env", specifications))) / "env"
