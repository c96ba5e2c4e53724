"""What the builder images and ci/manywheel are tried with."""

import tarfile
from pathlib import Path

from support.cache import cached
from support.releases import debian_source
from support.tool import REPO, run

SETUP = """import os, setuptools
setuptools.setup(
    name={name!r},
    version=os.environ.get("BUILD_VERSION", "1.0"),
    packages=[{name!r}],
    install_requires={requires!r},
    ext_modules=[setuptools.Extension({name!r} + "._C", ["module.c"], extra_link_args={flags!r})],
)
"""

MODULE = """#include <Python.h>
%s
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_C"};
PyMODINIT_FUNC PyInit__C(void) {
  PyObject* module = PyModule_Create(&definition);
  if (module) PyModule_AddIntConstant(module, "value", value());
  return module;
}
"""


def make_project(folder, source="int value(void) { return 7; }", *flags, name="torch", requires=()):
    """A stand-in for PyTorch. Importing it calls `int value(void)`, and leaves the result in `value`."""
    (folder / name).mkdir(parents=True)
    (folder / name / "__init__.py").write_text("from ._C import value\n")
    (folder / "module.c").write_text(MODULE % source)
    (folder / "setup.py").write_text(SETUP.format(name=name, flags=[*map(str, flags)], requires=[*requires]))
    return folder


def archive_of(path, files):
    """A tar archive of one folder. `files` maps names to text, or to a Path to copy."""
    folder = path.with_suffix("")
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.read_bytes() if isinstance(content, Path) else content.encode())
        (folder / name).chmod(0o755)
    with tarfile.open(path, "w") as archive:
        archive.add(folder, folder.name)
    return path


def narrow_acl():
    """/acl as its install script makes it from Debian's source, with one operator and no optimisation."""
    script = REPO / "docker/install/acl.sh"
    operator = '{"operators":["Activation"],"data_types":["fp32"],"data_layouts":["nhwc"]}'
    options = f"multi_isa=0 fixed_format_kernels=0 extra_cxx_flags=-O0 compiler_cache=ccache build_config={operator}"

    def make(folder):
        run(script, debian_source("arm-compute-library", "trixie"), env={"DESTDIR": folder, "ACL_OPTIONS": options})

    return cached(f"acl {options} {script.read_text()}", make) / "acl"


def debian_root(*options):
    """A tar archive of a small Debian 12, made by mmdebstrap."""
    command = ["mmdebstrap", "--quiet", *options, "bookworm"]
    return cached(" ".join(command), lambda folder: run(*command, folder / "root.tar")) / "root.tar"
