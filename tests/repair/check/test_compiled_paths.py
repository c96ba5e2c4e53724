"""The note for a bundled library that has the path of its plugins, data or certificates compiled in."""

import json
import re
from pathlib import Path
from textwrap import dedent

import pytest
from support import elf
from support.declared import VALUE, added, findings, manifest, repacked
from support.gpu_sdks import write
from support.repairs import repair, wheel_with
from support.tool import truewheel
from support.wheels import only_wheel

DEBIAN = Path("/usr/lib/x86_64-linux-gnu")
INCIDENTAL = [
    "/usr/lib/debug/.build-id/",
    "/usr/share/locale",
    "/usr/share/zoneinfo",
    "/usr/share/terminfo",
    "/usr/include/boost/plugin/any.hpp",
    "/usr/share/cargo/registry/crate/list.rs",
    "/usr/lib/modules/%s/plugin",
    "/usr/local/share/:/usr/share/",
    "/share/appended",
    "/etc/demo.conf",
    "/proc/sys/share/x",
    "see /usr/share/demo",
]


def holding(folder, name, *texts, flags=()):
    """A wheel that needs a stand-in library with these strings."""
    source = "".join(f'const char* text{number} = "{text}";' for number, text in enumerate(texts))
    return wheel_with(folder, VALUE, elf.library(folder / name, source, *flags), elf.rpath(folder))


def notes(wheel, folder, *flags):
    """The repaired wheel, and the notes of the repair. `check` must have the same."""
    result = truewheel("repair", *flags, "--report", folder / "report.json", "-w", folder / "out", wheel)
    planned = json.loads((folder / "report.json").read_text())["wheels"][0]["notes"]
    repaired = only_wheel(folder / "out")
    checked = [each for each in findings(repaired) if each["code"] == "compiled-in-path"]
    assert sorted(planned) == sorted(f"{each['message']}.\n{each['remedy']}" for each in checked)
    assert ("note: " in result.stderr) == bool(planned)
    return repaired, planned


@pytest.mark.parametrize(
    ("name", "text", "facts"),
    [
        ("libcurl.so.4", "/etc/pki/tls/certs/ca-bundle.crt", ["certificates", "CURLOPT_CAINFO"]),
        ("libcrypto.so.3", "/opt/conda/ssl/cert.pem", ["certificates", "SSL_CERT_FILE"]),
        ("libgdal.so.32", "/usr/share/gdal", ["its data", "GDAL_DATA"]),
        ("libgio-2.0.so.0", "TMP/lib64/gio/modules", ["its plugins", "GIO_MODULE_DIR"]),
        ("libopen-pal.so.80", "/opt/conda/envs/mpi", ["prefix", "OPAL_PREFIX"]),
        ("libodd.so.1", "/usr/share/odd/tables", ["its data", "[[file]]"]),
        ("libodd.so.1", "TMP/lib/x86_64-linux-gnu/odd", ["its plugins"]),
        ("libodd.so.1", "TMP/lib64/any/plugins", ["its plugins"]),
    ],
)
def test_the_note_names_the_library_the_path_its_kind_and_the_remedy(tmp_path, name, text, facts):
    if text.startswith("TMP"):
        text = text.replace("TMP", str(tmp_path))
        write(Path(text, "plugin.so"))
    repaired, (note,) = notes(holding(tmp_path, name, "/etc/mtab", text), tmp_path)
    assert all(fact in note for fact in (f"demo.libs/{name.split('.')[0]}-", f"`{text}`", *facts))
    truewheel("check", "--strict", repaired)


def test_beside_an_error_the_remedy_waits_for_verbose(tmp_path):
    repaired, _ = notes(holding(tmp_path, "libgdal.so.32", "/usr/share/gdal"), tmp_path)
    assert "GDAL_DATA" in truewheel("check", repaired).stdout
    too_large = ["--max-size", "1", repaired]
    brief = truewheel("check", *too_large, status=1).stdout
    assert "note [compiled-in-path]" in brief and "GDAL_DATA" not in brief and "`-v`" in brief
    assert "GDAL_DATA" in truewheel("check", "-v", *too_large, status=1).stdout


def test_a_repair_fits_the_note_to_the_plugins_that_the_machine_has(tmp_path):
    wheel = holding(tmp_path, "libucs.so.0", tmp_path / "lib/ucx")
    write(tmp_path / "lib/ucx/libuct_cuda.so.0.0.0")
    assert "note:" not in truewheel("repair", "--dry-run", wheel).stderr
    write(tmp_path / "lib/ucx/libuct_cma.so.0.0.0")
    assert 'exclude = "*cuda*"\n' in truewheel("repair", "--dry-run", wheel).stderr


def test_other_paths_get_none(tmp_path):
    everywhere = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"]
    flags = ["-g", f"-fdebug-prefix-map={Path.cwd()}=/usr/share/build", elf.rpath("/usr/lib/odd/plugins")]
    assert notes(holding(tmp_path, "libodd.so.1", *INCIDENTAL, *everywhere, flags=flags), tmp_path)[1] == []


def test_a_declared_copy_ends_the_note_of_an_unknown_library(tmp_path):
    flag = manifest(tmp_path, '[[file]]\nsource = "truewheel.toml"\ndest = "demo/odd"')
    assert notes(holding(tmp_path, "libodd.so.1", "/usr/share/odd"), tmp_path, flag)[1] == []


def test_the_lines_for_debians_sasl_bundle_each_plugin_once_and_end_the_note(tmp_path):
    wheel = repacked(wheel_with(tmp_path, VALUE, DEBIAN / "libsasl2.so.2"), tmp_path, {"demo/__init__.py": ""})
    _, (note,) = notes(wheel, tmp_path)
    repaired = repair(wheel, tmp_path, manifest(tmp_path, dedent(re.search(r" +\[\[file.*", note, re.DOTALL)[0])))
    plugins = [Path(member).name for member in added(repaired) if "/sasl2/" in member]
    assert "libplain.so" in plugins
    assert len(plugins) == len({path.resolve() for path in (DEBIAN / "sasl2").iterdir()})
    assert not any("SASL_PATH" in finding["remedy"] for finding in findings(repaired))
