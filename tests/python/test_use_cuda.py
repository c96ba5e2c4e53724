"""`truewheel.use_cuda` over stand-ins for torch and CUDA. tests/sdk/test_real_cuda_builds.py has the real ones."""

import sys
import textwrap

import pytest
from support.elf import library
from support.gpu_sdks import bare, cuda_stand_ins, install_stand_in, toolkit_stand_in, write
from support.install import TOOLS
from support.tool import run
from support.torch_cuda import python_package, torch_stand_in


@pytest.fixture
def site(tmp_path):
    return torch_stand_in(cuda_stand_ins(tmp_path / "site", 12, "runtime", "crt", "nvrtc", minor=8), "12.8")


@pytest.fixture
def python(tmp_path, site):
    package = python_package(tmp_path / "package")

    def run_code(code, **variables):
        variables = {"PYTHONPATH": f"{package}:{site}:{tmp_path}/gone", "XDG_CACHE_HOME": tmp_path, **variables}
        program = "import os, sys, truewheel\n" + textwrap.dedent(code)
        return bare(sys.executable, "-BS", "-W", "error", "-c", program, cwd=tmp_path, env=variables)

    return run_code


@pytest.mark.parametrize("first", ["", "import torch.utils.cpp_extension"])
def test_it_serves_cpp_extension_before_or_after_its_import(python, site, first):
    result = python(f"""
        {first}
        home = truewheel.use_cuda("cudart", "NVRTC")
        assert ("torch" in sys.modules) == {bool(first)}
        from torch.utils import cpp_extension
        assert cpp_extension.CUDA_HOME == os.environ["CUDA_HOME"] == str(home)
        print((home / "lib64/libnvrtc.so").resolve())
    """)
    assert (result.stdout, result.stderr) == (f"{site}/nvidia/cuda_nvrtc/lib/libnvrtc.so.12\n", "")


@pytest.mark.parametrize("is_loaded", [False, True])
def test_a_module_without_a_search_path_loads_and_nvrtc_finds_its_builtins(tmp_path, python, site, is_loaded):
    folder = site / "nvidia/cuda_nvrtc/lib"
    library(folder / "libnvrtc-builtins.so.12.8", "")
    opens = (
        '#include <dlfcn.h>\nint nvrtc_value(void) { return dlopen("libnvrtc-builtins.so.12.8", RTLD_NOW) ? 7 : 0; }'
    )
    library(folder / "libnvrtc.so.12", opens)
    write(tmp_path / "jit.c", "#include <nvrtc.h>\nint value(void) { return nvrtc_value(); }")
    result = python(f"""
        import ctypes
        if {is_loaded}:
            ctypes.CDLL("{folder}/libnvrtc.so.12")
        truewheel.use_cuda("nvrtc", "cuda_driver")
        assert os.system('gcc -shared -fPIC jit.c -I$CUDA_HOME/include -L$CUDA_HOME/lib64 -lnvrtc -o jit.so') == 0
        print(ctypes.CDLL("./jit.so").value())
    """)
    assert (result.stdout, result.stderr) == ("7\n", "")


def test_a_toolkit_is_kept_only_if_it_suits_torch(tmp_path, python):
    code = "print(truewheel.use_cuda('nvrtc'))"
    old, new = (toolkit_stand_in(tmp_path / f"cuda{major}", major, "nvrtc") for major in (12, 13))
    assert python(code, CUDA_HOME=old).stdout == f"{old}\n"
    result = python(code, CUDA_HOME=new)
    assert result.stdout.startswith(f"{tmp_path}/truewheel/cuda-12.8-")
    assert f"toolkit in {new} is passed over" in result.stderr


def test_a_later_call_may_move_to_the_wheels_but_not_back(tmp_path, python):
    toolkit = toolkit_stand_in(tmp_path / "toolkit", 12)
    write(toolkit / "bin/nvcc").chmod(0o755)
    code = """
        print(*(truewheel.use_cuda(name).name[:9] for name in ("cudart", "nvrtc", "cudart")))
        assert not [name for name in os.environ if name.startswith("TRUEWHEEL")]
    """
    assert python(code, CUDA_HOME=toolkit).stdout == "toolkit cuda-12.8 cuda-12.8\n"


def test_a_second_call_and_other_threads_change_nothing_more(python):
    python("""
        from concurrent.futures import ThreadPoolExecutor
        os.environb[b"PATH"] += b":/caf\\xe9"
        with ThreadPoolExecutor(4) as pool:
            (home,) = set(pool.map(truewheel.use_cuda, ["cudart", "nvrtc"] * 2))
        before = dict(os.environ)
        assert truewheel.use_cuda() == home and os.environ == before
        assert "LD_LIBRARY_PATH" not in os.environ
        assert os.environb[b"PATH"].endswith(b":/caf\\xe9") and os.environ["LIBRARY_PATH"].count("stubs") == 1
    """)


@pytest.mark.parametrize(
    ("component", "kind", "text"),
    [
        ("curand", "truewheel.CudaNotFoundError", 'pip install "cuda-toolkit[cccl,curand]==12.8.*"'),
        ("cudart", "RuntimeError", 'pip install "cuda-toolkit[cccl]==12.8.*"'),
        ("nvtrc", "ValueError", "did you mean `nvrtc`"),
        ("--home=x", "ValueError", "unknown component"),
    ],
)
def test_a_failure_says_what_to_install_for_torchs_headers_too_and_changes_nothing(python, site, component, kind, text):
    cublas = {"nvidia/cublas/include/cublas_v2.h": "", "nvidia/cublas/lib/libcublas.so.12": None}
    install_stand_in(site, "nvidia-cublas-cu12", "12.8.4", cublas)
    result = python(f"""
        before = dict(os.environ)
        try:
            truewheel.use_cuda({component!r})
        except {kind} as error:
            print(error)
        assert os.environ == before
    """)
    assert text in result.stdout and not result.stdout.startswith("error")


def test_mypy_sees_the_types(tmp_path):
    write(tmp_path / "user.py", "import truewheel\nreveal_type(truewheel.use_cuda('cudart'))\ntruewheel.use_cuda(13)\n")
    variables = {"PYTHONPATH": python_package(tmp_path / "package")}
    said = run(TOOLS / "mypy", "--strict", "user.py", cwd=tmp_path, env=variables, status=1).stdout
    assert 'Revealed type is "pathlib.Path"' in said and "[arg-type]" in said
