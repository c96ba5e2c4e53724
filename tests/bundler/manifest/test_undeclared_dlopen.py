"""Which library names in a file that calls `dlopen` are worth a warning, and that the advice works."""

import pytest
from support import elf
from support.declared import PORTABLE, VALUE, codes, findings, manifest, opener, repacked
from support.repairs import bundled_stems, installed_value, repair, wheel_with
from support.tool import truewheel


def naming(*names):
    calls = "".join(f'dlopen("{name}", RTLD_NOW);' for name in names)
    return f"#include <dlfcn.h>\nvoid start(void) {{ {calls} }}"


@pytest.mark.parametrize(
    "source",
    [
        naming("libcuda.so.1", "libnvidia-ml.so.1", "libOpenCL.so", "libGL.so.1", "libze_loader.so.1"),
        naming("libm.so.6", "libgcc_s.so.1", "libpython3.11.so.1.0"),
        naming("lib%s.so", "cannot open libx.so", "libx.so: no such file", "libx.sock"),
        'const char* name = "libplug.so.1";',
    ],
    ids=["drivers", "allowed", "not names", "no dlopen"],
)
def test_what_does_not_warn(tmp_path, source):
    assert findings(wheel_with(tmp_path, source, tag=PORTABLE)) == []


def test_a_file_gets_one_warning_without_the_names_that_are_excluded(tmp_path):
    wheel = wheel_with(tmp_path, naming("liba.so.1", "libb.so", "libmine.so.3", "libmine.so.2"), tag=PORTABLE)
    (finding,) = findings(wheel, "--exclude", "libmine.so.3")
    assert "`liba.so.1`" in finding["message"] and "`libb.so`" in finding["message"]
    assert "libmine" not in finding["message"]


def test_a_bare_name_warns_when_only_the_versioned_file_is_bundled(tmp_path, system):
    wheel = wheel_with(tmp_path, opener("libplug.so"))
    repaired = repair(wheel, tmp_path, "--include", system / "libplug.so.1")
    assert installed_value(repaired, tmp_path, system) == -1
    assert codes(repaired) == {"undeclared-dlopen"}


def test_a_name_in_the_wheel_that_no_search_path_reaches_is_not_passed_in_silence(tmp_path):
    library = elf.library(tmp_path / "libplug.so.1", VALUE)
    wheel = repacked(wheel_with(tmp_path, opener("libplug.so.1")), tmp_path, {"demo/far/libplug.so.1": library})
    repaired = repair(wheel, tmp_path)
    assert installed_value(repaired, tmp_path) == 7 or codes(repaired) == {"undeclared-dlopen"}


def test_optional_plugins_are_quiet_but_still_bundled_when_linked(tmp_path, system):
    wheel = wheel_with(tmp_path, naming("libextra.so.1"), system / "libhelp.so.2", elf.rpath(system))
    repaired = repair(wheel, tmp_path, manifest(tmp_path, 'optional-plugins = ["libextra.*", "libhelp.*"]'))
    assert bundled_stems(repaired) == ["libhelp"]
    assert findings(repaired) == []


def test_a_bundled_librarys_dlopen_warns_too(tmp_path):
    middle = elf.library(tmp_path / "system/libmid.so", opener("libplug.so.1"))
    wheel = wheel_with(tmp_path, "", middle, elf.rpath(middle.parent))
    assert 'name = "libplug.so.1"' in truewheel("repair", "-w", tmp_path / "out", wheel).stderr


@pytest.mark.parametrize(("keys", "value"), [(("[[", "name", "needed-by"), 42), (("exclude",), -1)])
def test_the_printed_lines_settle_it(tmp_path, system, keys, value):
    wheel = wheel_with(tmp_path, opener("libplug.so.1"), tag=PORTABLE)
    (finding,) = findings(wheel)
    flag = manifest(
        tmp_path, "\n".join(line for line in finding["remedy"].split("\n") if line.strip().startswith(keys))
    )
    env = {"LD_LIBRARY_PATH": system}
    assert "libplug.so.1`" not in truewheel("repair", "--dry-run", flag, wheel, env=env).stderr
    repaired = repair(wheel, tmp_path, flag, env=env)
    assert findings(repaired) == []
    assert installed_value(repaired, tmp_path, system) == value
