"""Sets up CUDA for this process. `truewheel sdk cuda --prepare` decides; this module applies what it says."""

from __future__ import annotations

import ctypes
import importlib.util
import json
import logging
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from truewheel._install import executable

_log = logging.getLogger("truewheel")
_BAD_USAGE = 2
_layouts_in_use: set[str] = set()


class CudaNotFoundError(RuntimeError):
    """No CUDA suits. The message says why, and has the `pip install` line for what is missing."""

    __module__ = "truewheel"


def use_cuda(*components: str) -> Path:
    """Sets up CUDA for this process's JIT builds, and returns its home.

    It keeps a toolkit of the installed torch's CUDA major, and otherwise takes NVIDIA's wheels. Call it before or
    after importing `torch.utils.cpp_extension`; it imports no part of torch itself.

    `components` are what the build uses, such as "cudart", "nvrtc", or "nvcc" for `.cu` sources. An unknown name
    raises `ValueError`, and a missing one `CudaNotFoundError`. Nothing is changed then.
    """
    cuda = _prepare(components or ("cudart",))
    _layouts_in_use.add(cuda["layout"])
    _change_environment(cuda["environment"])
    # The module read CUDA_HOME when it was imported. A torch that is not built for CUDA keeps None there.
    cpp_extension = sys.modules.get("torch.utils.cpp_extension")
    if cpp_extension is not None and cuda["torch"]:
        vars(cpp_extension)["CUDA_HOME"] = cuda["home"]
    if cuda["layout"] == "wheels":
        _load_libraries(cuda)
    return Path(cuda["home"])


def _prepare(components: tuple[str, ...]) -> dict[str, Any]:
    command = [str(executable()), "sdk", "cuda", "--prepare", "--json", f"--components={','.join(components)}"]
    command += [f"--site-packages={folder}" for folder in _import_folders()]
    if "wheels" in _layouts_in_use:  # A later call does not take away what an earlier one asked for.
        command.append("--from-wheels=on")
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    messages = result.stderr.decode(errors="replace").strip()
    if result.returncode != 0:
        kind = ValueError if result.returncode == _BAD_USAGE else CudaNotFoundError
        raise kind(re.sub("(?m)^error: ", "", messages) or f"{command[0]} ended with status {result.returncode}")
    if messages:
        _log.warning("truewheel: %s", messages)
    cuda: dict[str, Any] = json.loads(result.stdout)
    return cuda


def _import_folders() -> list[str]:
    folders = [entry or os.curdir for entry in sys.path if isinstance(entry, str)]
    # An editable install of torch is reached by an import hook, not by `sys.path`.
    torch = (
        getattr(sys.modules["torch"], "__spec__", None) if "torch" in sys.modules else importlib.util.find_spec("torch")
    )
    if torch is not None and torch.origin:
        folders.append(str(Path(torch.origin).parent.parent))
    return [folder for folder in folders if os.path.isdir(folder) and os.access(folder, os.R_OK | os.X_OK)]


def _change_environment(changes: dict[str, dict[str, str]]) -> None:
    os.environ.update(changes["set"])
    for name, folder in changes["prepend"].items():
        os.environ[name] = os.pathsep.join([folder, *(other for other in _folders_in(name) if other != folder)])
    for name, folder in changes["append"].items():
        if folder not in _folders_in(name):
            os.environ[name] = os.pathsep.join([*_folders_in(name), folder])


def _folders_in(variable: str) -> list[str]:
    value = os.environ.get(variable) or (os.defpath if variable == "PATH" else "")
    return value.split(os.pathsep) if value else []


def _load_libraries(cuda: dict[str, Any]) -> None:
    """No search path leads from a new module to the wheels, but the loader reuses a library that has the name."""
    for component in reversed(cuda["components"].values()):  # What a component needs is listed after it.
        soname = component["soname"]
        if not component["requested"] or not soname or soname in cuda["exclude"]:
            continue
        library = Path(component["library"])
        # NVRTC opens its builtins by name, and in some releases has no search path that leads to them.
        builtins = sorted(library.parent.glob("libnvrtc-builtins.so.*")) if soname.startswith("libnvrtc.") else []
        for path in builtins if _is_loaded(soname) else [*builtins, library]:
            try:
                ctypes.CDLL(str(path))
            except OSError as error:  # A build that only compiles can go on.
                _log.warning("truewheel: warning: a module that links %s will not load: %s", soname, error)


def _is_loaded(soname: str) -> bool:
    try:
        ctypes.CDLL(soname, mode=os.RTLD_NOLOAD)
    except OSError:
        return False
    return True
