"""The manifest follows what a project links, over stand-in wheels."""

import shutil

import pytest
import tomllib
from support.cmake_project import CMAKE_VERSIONS, PROVIDER, Project
from support.elf import dynamic, library
from support.gpu_sdks import cuda_stand_ins, install_stand_in, sdk_json, stand_in_library, toolkit_stand_in, write
from support.install import call, install
from support.tool import truewheel
from support.wheels import make_wheel, members_of, only_wheel

# The libraries of the stand-in wheels, by the wheel's name.
WHEELS = {
    "cuda-nvrtc": {"nvrtc": "nvrtc.h"},
    "cublas": {"cublas": "cublas_v2.h", "cublasLt": "cublasLt.h", "nvblas": "nvblas.h"},
    "cufft": {"cufft": "cufft.h", "cufftw": "cufftw.h"},
    "curand": {"curand": "curand.h"},
    "cufile": {"cufile": "cufile.h"},
    "cuda-cupti": {"cupti": "cupti.h"},
    "nvjitlink": {"nvJitLink": "nvJitLink.h"},
    "nvjpeg": {"nvjpeg": "nvjpeg.h"},
    "nvfatbin": {"nvfatbin": "nvFatbin.h"},
    "nvtx": {"nvToolsExt": "nvtx3/nvToolsExt.h"},
    "npp": dict.fromkeys(["nppc", "nppial", "nppicc", "nppidei", "nppif", "nppig", "nppim", "npps"], "npp.h"),
}
FIND = "find_package(CUDAToolkit REQUIRED)\n"
EXT = "add_library(ext MODULE ${CMAKE_SOURCE_DIR}/ext.c)\n"
EMPTY = {"ext.c": "int value(void) { return 0; }"}


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    site = cuda_stand_ins(tmp_path_factory.mktemp("site packages"), 12, "runtime", "crt", "cccl", "nccl", "cudnn")
    for wheel, libraries in WHEELS.items():
        folder = f"nvidia/{wheel.replace('-', '_')}"
        files = {f"{folder}/lib/lib{name}.so.12": None for name in libraries}
        files.update({f"{folder}/include/{header}": "" for header in libraries.values()})
        install_stand_in(site, f"nvidia-{wheel}-cu12", "12.2.7", files)
    return site


@pytest.fixture
def newest(tmp_path):
    return Project(tmp_path, CMAKE_VERSIONS[-1])


def manifest_of(project, wheels, body, files=None, provider=True, **variables):
    project.write(body, {**EMPTY, **(files or {})}, package=not provider)
    path = project.folder / "truewheel.toml"
    options = {**(PROVIDER if provider else {}), **variables}
    project.output = project.configure(TRUEWHEEL_SITE_PACKAGES=wheels, TRUEWHEEL_MANIFEST=path, **options)
    return tomllib.loads(path.read_text())


def listed(manifest):
    sonames = [soname for sibling in manifest.get("sibling", []) for soname in sibling["libraries"]]
    return {soname.removeprefix("lib").partition(".")[0] for soname in sonames}


def test_the_manifest_has_what_the_linker_was_given(project, wheels):
    body = """
        find_package(CUDAToolkit REQUIRED)
        add_subdirectory(inner)
        add_library(archive STATIC ext.c)
        set_target_properties(archive PROPERTIES POSITION_INDEPENDENT_CODE ON)
        target_link_libraries(archive PRIVATE CUDA::nvrtc)
        add_library(my::archive ALIAS archive)
        add_library(unused STATIC ext.c)
        target_link_libraries(unused PUBLIC CUDA::cudnn)
        add_library(ext MODULE ext.c)
        target_link_options(ext PRIVATE -Wl,--no-as-needed "SHELL:-l nppial")
        target_link_libraries(ext PRIVATE
          my::archive ${CUDA_curand_LIBRARY} nvjpeg -lcufile "-Wl,--no-undefined,-l:libnvblas.so.12" cuda
          "$<$<AND:$<BOOL:yes>,$<NOT:$<CONFIG:Debug>>>:CUDA::cupti;m>" $<$<LINK_LANGUAGE:C>:nvfatbin>
          $<$<BOOL:${UNSET}>:CUDA::cudnn> $<IF:$<STREQUAL:a,b>,CUDA::cudnn,nvToolsExt> debug CUDA::cudnn
          $<$<TARGET_EXISTS:CUDA::cudnn>:m> $<$<OR:0,$<PLATFORM_ID:Windows>>:cudnn> $<INSTALL_INTERFACE:cudnn>)
        set_target_properties(ext PROPERTIES LINK_FLAGS "-Wl,--no-as-needed -lnppicc")
        cmake_language(DEFER CALL target_link_libraries ext PRIVATE CUDA::nccl)
    """
    inner = """
        add_library(vendor::fft INTERFACE IMPORTED)
        set_target_properties(vendor::fft PROPERTIES INTERFACE_LINK_LIBRARIES "$<LINK_ONLY:CUDA::cufft>")
        add_library(fft ALIAS vendor::fft)
        add_subdirectory(deeper)
    """
    deeper = """
        add_library(vendor::jit SHARED IMPORTED)
        set_target_properties(vendor::jit PROPERTIES
          IMPORTED_CONFIGURATIONS Release IMPORTED_LOCATION_RELEASE "${CUDAToolkit_LIBRARY_DIR}/libnvJitLink.so.12")
        add_library(helper SHARED ../../ext.c)
        target_link_libraries(helper PRIVATE -Wl,--no-as-needed fft vendor::jit)
    """
    files = {"inner/CMakeLists.txt": inner, "inner/deeper/CMakeLists.txt": deeper}
    manifest = manifest_of(project, wheels, body, files)
    project.build()
    needed = dynamic(project.binary / "libext.so")["NEEDED"]
    needed += dynamic(project.binary / "inner/deeper/libhelper.so")["NEEDED"]
    from_wheels = {path.name for path in wheels.glob("nvidia/*/lib/*")} & set(needed)
    assert {soname for sibling in manifest["sibling"] for soname in sibling["libraries"]} == from_wheels
    assert len(from_wheels) == 13 and not listed(manifest) & {"cudnn", "cudart"}
    assert manifest["exclude"] == ["libcuda.so.1"] and "libcuda.so.1" in needed
    assert "stubs" not in str(dynamic(project.binary / "libext.so"))

    # `sdk cuda` names the same wheels, folders and requirements.
    components = "nvrtc,curand,nvjpeg,cuFile,cupti,nvfatbin,nppial,cufft,nvJitLink,nccl,cublas"
    expected = sdk_json("cuda", "--site-packages", wheels, "--components", components)["siblings"]
    expected.append({"distribution": "nvidia-nvtx-cu12", "via": "cuda-toolkit[nvtx]", "dir": "nvidia/nvtx/lib"})
    found, wanted = (
        {(s["distribution"], s.get("via"), s["dir"]) for s in each} for each in (manifest["sibling"], expected)
    )
    assert found == wanted


def test_cuda_that_is_found_in_a_subdirectory_is_followed(project, wheels):
    inner = """
        add_library(vendor::rng INTERFACE IMPORTED)
        target_link_libraries(vendor::rng INTERFACE CUDA::curand CUDA::cuda_driver)
        add_library(part INTERFACE)
        target_link_libraries(part INTERFACE CUDA::cupti)
        target_link_libraries(ext PRIVATE vendor::rng)
    """
    files = {"a/CMakeLists.txt": "add_subdirectory(b)", "a/b/CMakeLists.txt": FIND + inner}
    manifest = manifest_of(project, wheels, EXT + "add_subdirectory(a)", files)
    assert listed(manifest) == {"curand"} and manifest["exclude"] == ["libcuda.so.1"]


def test_the_wheel_is_repaired_with_only_the_requirements_that_it_needs(newest, wheels, tmp_path):
    body = """
        target_link_libraries(ext PRIVATE CUDA::nvrtc CUDA::cuda_driver)
        install(TARGETS ext DESTINATION demo)
        add_executable(test test.c)
        target_link_libraries(test PRIVATE CUDA::curand)
    """
    files = {
        "ext.c": "int nvrtc_value(void), cuInit(unsigned); int value(void) { return nvrtc_value() + cuInit(0); }",
        "test.c": "int curand_value(void); int main(void) { return curand_value(); }",
    }
    assert listed(manifest_of(newest, wheels, FIND + EXT + body, files)) == {"nvrtc", "curand"}
    newest.build()
    members = {"demo/libext.so": newest.install() / "demo/libext.so"}
    shutil.rmtree(newest.binary)
    flags = ["--manifest", tmp_path / "truewheel.toml", "-w", tmp_path / "wheelhouse"]
    assert "cuda-toolkit[nvrtc]" in truewheel("repair", make_wheel(tmp_path / "a", members), *flags, status=1).stderr
    truewheel("repair", make_wheel(tmp_path / "b", members, requires=["nvidia-cuda-nvrtc-cu12"]), *flags)
    wheel = only_wheel(tmp_path / "wheelhouse")
    assert not [name for name in members_of(wheel) if ".libs" in name]
    truewheel("check", "--strict", wheel, "--site-packages", wheels)
    target = install(wheel, tmp_path / "installed")
    (target / "nvidia").symlink_to(wheels / "nvidia")
    driver = library(tmp_path / "driver/libcuda.so.1", "int cuInit(unsigned flags) { return 40; }")
    assert call(target / "demo/libext.so", env={"LD_LIBRARY_PATH": driver.parent}) == 41


def test_a_library_of_the_projects_own_is_not_taken_for_the_wheels(newest, wheels):
    for name in ("nccl", "cudnn", "curand"):
        stand_in_library(newest.source / f"vendor/lib{name}.so", value=100)
    body = """
        add_library(cufft STATIC ext.c)
        add_library(cuda INTERFACE)
        target_link_directories(ext PRIVATE vendor)
        target_link_libraries(ext PRIVATE cufft cuda nccl ${CMAKE_SOURCE_DIR}/vendor/libcudnn.so CUDA::cudart)
        add_executable(main ext.c)
        target_link_libraries(main PRIVATE "-L'${CMAKE_SOURCE_DIR}/vendor' -lcurand")
    """
    manifest = manifest_of(newest, wheels, FIND + EXT + body)
    assert listed(manifest) == {"cudart"} and "exclude" not in manifest


def test_what_the_project_declared_stands(newest, wheels):
    body = """
        find_package(TrueWheel CONFIG REQUIRED)
        find_package(CUDAToolkit REQUIRED COMPONENTS cupti)
        truewheel_write_manifest(EXCLUDE libcurand.so.*)
        truewheel_declare_library(fft SONAME libcufft.so.12 SEARCH "${CUDAToolkit_LIBRARY_DIR}")
        truewheel_declare_sibling(other DIRECTORY other/lib LIBRARIES libnccl.so*)
        target_link_libraries(ext PRIVATE CUDA::curand CUDA::cufft CUDA::nccl CUDA::nvrtc)
    """
    siblings = manifest_of(newest, wheels, EXT + body)["sibling"]
    assert [(sibling["libraries"], "optional" in sibling) for sibling in siblings] == [
        (["libcupti.so.12"], False),
        (["libnccl.so*"], False),
        (["libnvrtc.so.12"], True),
    ]


def test_a_link_out_of_sight_is_taken_to_need_the_runtime(newest, wheels):
    (sibling,) = manifest_of(newest, wheels, FIND)["sibling"]
    assert sibling["libraries"] == ["libcudart.so.12"] and sibling["optional"]


def test_torch_counts_as_a_way_to_the_wheels_that_it_requires(newest, site):
    cuda_stand_ins(site, 13, "runtime", "crt", "cccl", "nvrtc", "nccl", "cudnn")
    requirements = "Requires-Dist: cuda-toolkit[cufft,cudart]==13.2.2\nRequires-Dist: nvidia-nccl-cu13==2.0\n"
    write(
        site / "torch-2.16.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: torch\nVersion: 2.16.0\n" + requirements
    )
    body = FIND + EXT + "target_link_libraries(ext PRIVATE CUDA::cudart CUDA::cudnn CUDA::nccl CUDA::nvrtc)"
    ways = [sibling.get("via") for sibling in manifest_of(newest, site, body)["sibling"]]
    assert ways == [["cuda-toolkit[cudart]", "torch"], None, "torch", "cuda-toolkit[nvrtc]"]


def test_the_function_adds_the_driver_and_no_requirement(newest, wheels):
    body = """
        truewheel_find_cuda(REQUIRED VIA torch COMPONENTS cufft)
        target_link_libraries(ext PRIVATE CUDA::cufftw CUDA::curand CUDA::cuda_driver)
    """
    manifest = manifest_of(newest, wheels, EXT + body, provider=False)
    (sibling,) = manifest["sibling"]
    assert (sibling["via"], sibling["libraries"]) == ("torch", ["libcufft.so.12", "libcufftw.so.12"])
    assert manifest["exclude"] == ["libcuda.so.1"]
    assert "so not a sibling: libcurand.so.12\n" in newest.output


def test_with_a_toolkit_only_the_driver_is_declared_and_a_persons_manifest_is_kept(newest, site, tmp_path):
    toolkit = toolkit_stand_in(tmp_path / "toolkit", 12, "cufft")
    body = FIND + EXT + "target_link_libraries(ext PRIVATE CUDA::cufft CUDA::cuda_driver)"
    assert manifest_of(newest, site, body, CUDAToolkit_ROOT=toolkit) == {"exclude": ["libcuda.so.1"]}
    write(tmp_path / "truewheel.toml", 'exclude = ["libmine.so"]\n')
    assert manifest_of(newest, site, body) == {"exclude": ["libmine.so"]}
    assert "which truewheel did not write" in newest.output


def test_the_link_flags_of_the_build_type_count(project, wheels):
    body = """
        set(CMAKE_BUILD_TYPE Release)
        find_package(CUDAToolkit REQUIRED)
        add_library(ext MODULE ext.c)
        set_target_properties(ext PROPERTIES LINK_FLAGS_RELEASE "-lcufft -lcuda" LINK_FLAGS_DEBUG -lcudnn)
    """
    manifest = manifest_of(project, wheels, body)
    assert listed(manifest) == {"cufft"} and manifest["exclude"] == ["libcuda.so.1"]
    project.build()
