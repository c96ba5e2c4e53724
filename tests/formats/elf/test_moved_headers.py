"""Program headers that must move because code follows them, as it does in many files from manylinux's linker."""

import pytest
from support import elf
from support.install import call
from support.repairs import EXTENSION
from support.soundness import STRIPS
from support.tool import run

# `.bss` reaches the end of its page, and the size of `.data` decides where in a page the file's contents end.
FILLING = """
    asm(".pushsection .first,\\"ax\\",@progbits; .fill 200,1,0x90; .popsection");
    char bss[9000], data[{}] = {{1}};
"""
# The unwinder finds its tables through the program headers that the loader has recorded.
LEAF = """
    #include <unwind.h>
    static _Unwind_Reason_Code count(struct _Unwind_Context* context, void* frames) { return ++*(int*)frames, 0; }
    int leaf(void) { int frames = 0; _Unwind_Backtrace(count, &frames); return frames > 2 ? 40 : frames; }
"""


def with_code_first(kind, folder):
    """The flag for GNU ld's own script for that kind of file, with the section `.first` before all others."""
    script = run("ld", "--verbose", kind, "-z", "noseparate-code").stdout.split("=" * 50)[1]
    path = folder / f"script{kind}"
    path.write_text(script.replace("SIZEOF_HEADERS;", "SIZEOF_HEADERS; .first : { *(.first) }"))
    return f"-Wl,-T,{path},-z,noseparate-code"


@pytest.mark.parametrize("data_size", [3, 1000])
def test_they_survive_the_strip_of_gnu_and_llvm(data_size, build):
    filling = FILLING.format(data_size)
    leaf = build.library("libleaf.so.1", filling + LEAF, with_code_first("-shared", build.folder))
    main = filling + "int leaf(void); int main(void) { return leaf(); }"
    program = elf.program(build.folder / "tool", main, leaf, build.search, with_code_first("-pie", build.folder))
    wheel = build.wheel({EXTENSION: build.extension("leaf", leaf, build.search), "demo/tool": program})
    site = build.ship(wheel, "--patcher=native")
    edited = {path: path.read_bytes() for path in [*site.glob("demo.libs/libleaf*"), site / "demo/tool"]}
    for path in edited:
        assert "starting at offset 64\n" not in run("readelf", "--segments", path).stdout

    for strip in (["true"], STRIPS["gnu"], STRIPS["llvm"]):
        for path, content in edited.items():
            path.write_bytes(content)
            assert run(*strip, path).stderr == ""
        assert call(site / EXTENSION) == 40
        run(site / "demo/tool", status=40)
