"""`square(tensor)` squares each element. Importing `_C` registers the operator."""

import torch  # type: ignore[import-not-found]

from squares import _C  # type: ignore[import-not-found]  # noqa: F401

square = torch.ops.squares.square
