"""One build that needs repair: libraries in `system`, which is gone by the time the repaired wheel is tried."""

import shutil

from support import elf
from support.install import call, install
from support.repairs import EXTENSION, extension, new_folder, repair
from support.soundness import assert_sound, is_elf
from support.tool import truewheel
from support.wheels import make_wheel


class Build:
    def __init__(self, folder):
        self.folder, self.system = folder, folder / "system"
        self.system.mkdir(parents=True)
        self.search = elf.rpath(self.system)

    def library(self, name, source, *flags, **options):
        return elf.library(self.system / name, source, *flags, **options)

    def leaf(self, **options):
        """`leaf()` gives 40."""
        return self.library("libleaf.so.1", "int leaf(void) { return 40; }", **options)

    def extension(self, function, *flags, **options):
        """`value()` gives what `function()` does."""
        source = f"int {function}(void); int value(void) {{ return {function}(); }}"
        return extension(new_folder(self.folder) / "_ext.so", source, *flags, **options)

    def wheel(self, members, **options):
        return make_wheel(new_folder(self.folder), members, **options)

    def wheel_calling(self, function, *libraries):
        return self.wheel({EXTENSION: self.extension(function, *libraries, self.search)})

    def warnings(self, wheel, *flags, **options):
        """What a successful repair warns of."""
        stderr = truewheel("repair", *flags, "-w", new_folder(self.folder), wheel, **options).stderr
        return "\n".join(line for line in stderr.splitlines() if "warning" in line.lower())

    def ship(self, wheel, *flags, **options):
        """Repairs, deletes the build's libraries, checks, and installs. Returns the folder installed into."""
        self.repaired = repair(wheel, self.folder, *flags, **options)
        shutil.rmtree(self.system)
        truewheel("check", self.repaired)
        site = install(self.repaired, new_folder(self.folder))
        for path in binaries_in(site):
            assert_sound(path)
        return site

    def assert_survives(self, library, expected):
        """`subject()` in `library` gives `expected`, before it is bundled and after. Returns the bundled copy."""
        module = self.extension("subject", library, f"-Wl,--disable-new-dtags,-rpath,{self.system}")
        assert call(module) == expected
        site = self.ship(self.wheel({EXTENSION: module}))
        assert call(site / EXTENSION) == expected
        (copy,) = site.glob(f"demo.libs/{library.name.split('.')[0]}*")
        return copy


def binaries_in(site):
    return [path for path in sorted(site.rglob("*")) if is_elf(path) and path.suffix != ".o"]
