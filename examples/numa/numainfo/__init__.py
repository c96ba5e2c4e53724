"""`nodes` is the number of this machine's NUMA nodes."""

from numainfo._nodes import nodes  # type: ignore[import-not-found]

__all__ = ["nodes"]
