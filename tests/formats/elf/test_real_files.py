"""The native editor on thousands of real libraries and programs, judged by their real loaders.

`ci/test --slow tests/formats/elf/test_real_files.py -rP` prints each group's counts, and `-k musl` chooses a group.

Each file gets a longer SONAME, a long RPATH, and a longer name for a need, a versioned one if it has any. Only the new
RPATH leads to that name. The loader must then report what it did of the original: see load_probe.c. So it must after a
second edit, and after each strip program that the original survives. The one exception is eu-strip on a file whose
program headers had to move. Here only wheels have such files, as apsw's, which start with a note of their own.
"""

import re
import shutil
from collections import Counter, defaultdict
from typing import NamedTuple

import pytest
from elftools.elf.elffile import ELFFile
from support.loaders import binutil, emulator, sandbox
from support.real_files import GLIBC_LOADER, GROUPS, libraries_in
from support.tool import PREFIX, run

EDIT_FILES = PREFIX / "tests" / "edit_files"
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (PREFIX / "CMakeCache.txt").exists(), reason="only a build folder has `edit_files`"),
]

LONGER = "-with-a-longer-name"
LONG_FOLDER = "/nowhere" + "/deep" * 60
BATCH_BYTES = 100 << 20


class Edit(NamedTuple):
    """The fields of edit_files.cpp."""

    soname: str = ""
    rpath: str = ""
    need: str = ""
    new_need: str = ""


def growing_edit(binary, times=1):
    """The edit that follows `times - 1` others."""
    soname = (binary.soname or binary.path.name) + LONGER * times
    if binary.kind == "static":
        return Edit(soname)  # glibc asserts that these have no search path.
    if binary.soname == "libc.so.6":
        soname = ""  # The loader knows by this name which library to set up first.
    rpath = ":".join([LONG_FOLDER] * times + ["/renamed", *filter(None, binary.search_path)])
    need = next((name for name in binary.needs if not GLIBC_LOADER.fullmatch(name) and "/" not in name), None)
    return Edit(soname, rpath, need + LONGER * (times - 1), need + LONGER * times) if need else Edit(soname, rpath)


def edit_files(jobs):
    """Takes (file, output, edit), and gives the warnings and errors."""
    lines = "".join("\t".join(map(str, [path, output, *edit])) + "\n" for path, output, edit in jobs)
    return run(EDIT_FILES, input=lines).stderr.splitlines()


def link_libraries(libraries, binaries, folder):
    """Makes `libraries`, with the usual names, and `renamed`, with those that the edits give."""
    (folder / "libraries").mkdir(parents=True)
    (folder / "renamed").mkdir()
    needed = {name for binary in binaries for name in binary.needs}
    for name, path in libraries.items():
        if name in needed or re.fullmatch(r"lib.*\.so\.\d+", name):
            (folder / "libraries" / name).symlink_to(path)
    for name in {growing_edit(binary).need for binary in binaries} & libraries.keys():
        for times in (1, 2):
            (folder / "renamed" / (name + LONGER * times)).symlink_to(f"../libraries/{name}")


def complaints(result, path):
    """What a tool said on stderr, without the names and numbers that differ between two forms of a file."""
    text = re.sub(rf"{re.escape(str(path.parent.parent))}[^:'\"\n]*", "FILE", result.stderr)
    return set(re.sub(r"\b(0x)?[0-9a-f]*\d[0-9a-f]*\b", "N", text).splitlines())


def readelf(path):
    tables = ["--segments", "--sections", "--dynamic", "--notes", "--version-info", "--histogram"]
    return run("readelf", "--wide", "--enable-checks", *tables, path, status=None)


def segment_count(listing):
    return int(re.search(r"There are (\d+) program headers", listing.stdout)[1])


class Trial:
    """Edits and loads a group's files. Each form of them, such as "edited", is a folder."""

    def __init__(self, group, work, section_headers=True):
        self.group, self.work, self.section_headers = group, work.resolve(), section_headers
        self.loaders = [loader for loader in (group.loader, group.old_loader) if loader]
        self.strips = {
            "GNU strip": binutil(group.loader.machine, "strip"),
            "llvm-strip": ["llvm-strip-22"],
            "eu-strip": ["eu-strip"],
        }
        if not section_headers:
            self.strips.clear()
        self.numbers = {binary.path: number for number, binary in enumerate(group.binaries)}
        self.counts, self.faults, self.remarks = Counter(), [], defaultdict(set)
        self.with_moved_headers = set()
        for loader in self.loaders:
            link_libraries(group.libraries(loader), group.binaries, self.work / loader.name)
        self.stand_in = self.build_stand_in()

    def build_stand_in(self):
        """Stands in for Python and Perl, whose modules would not load without their names."""
        modules = [b.path for b in self.group.binaries if re.search("python|perl|abi3", self.group.name_of(b.path))]
        listing = run("readelf", "--wide", "--dyn-syms", *modules).stdout if modules else ""
        imports = re.findall(r" (\w+) +GLOBAL .* UND ((?:_?Py|Perl|PL_|perl)\w+)$", listing, re.MULTILINE)
        thread_local = {name for kind, name in imports if kind == "TLS"}
        names = sorted({name for _, name in imports})
        source = self.work / "stand_in.c"
        source.write_text("".join(f"{'__thread ' * (name in thread_local)}long {name}[64];\n" for name in names))
        self.group.loader.compile(self.work / "stand_in.so", source)
        return self.work / "stand_in.so"

    def path(self, form, binary):
        folder = self.work / "forms" / form
        folder.mkdir(parents=True, exist_ok=True)
        return folder / f"{self.numbers[binary.path]}-{binary.path.name}"

    def fault(self, binary, text):
        self.faults.append(f"{self.group.name_of(binary.path)}: {text}")

    def remark(self, binary, text):
        self.remarks[text].add(self.group.name_of(binary.path))

    def load(self, loader, files):
        """Takes (form, binary), and gives the outcomes by (form, the binary's path)."""
        jobs = []
        for form, binary in files:
            path, start = self.path(form, binary), ["start", ",".join(binary.symbols), *emulator(loader.machine)]
            jobs.append(["open", start[1], path] if binary.kind == "library" else [*start, path, "--version"])
        folders = [("--symlink", self.work / loader.name / name, f"/{name}") for name in ("libraries", "renamed")]
        options = [*folders[0], *folders[1], "--setenv", "LD_LIBRARY_PATH", "/libraries"]
        options += ["--setenv", "GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=65536"]  # For `dlopen` of jemalloc.
        outcomes = loader.load(jobs, self.stand_in, self.work, *options) if jobs else []
        return {
            (form, binary.path): outcome._replace(report=outcome.report.replace(f"/forms/{form}/", "/"))
            for (form, binary), outcome in zip(files, outcomes, strict=True)
        }

    def edit(self, binaries, source, form, times):
        """Gives the binaries for which there is a result."""
        said = edit_files((self.path(source, b), self.path(form, b), growing_edit(b, times)) for b in binaries)
        for binary in binaries:
            for line in (line for line in said if f"`{self.path(source, binary)}`" in line):
                line = line.replace(f"`{self.path(source, binary)}`", "the file")
                needs_fallback = "edited by patchelf" in line
                self.counts["needed the fallback"] += needs_fallback
                if needs_fallback or not self.path(form, binary).exists():
                    self.fault(binary, f"{form}: {line}")
                else:
                    self.remark(binary, re.sub(r"\d+", "N", line))
        done = [binary for binary in binaries if self.path(form, binary).exists()]
        self.counts[form] += len(done)
        return done

    def inspect(self, binary):
        original, edited, again = (readelf(self.path(form, binary)) for form in ("original", "edited", "edited twice"))
        for listing, times in ((edited, 1), (again, 2)):
            edit = growing_edit(binary, times)
            if missing := [
                text for text in (edit.soname, edit.rpath, edit.new_need) if text and f"[{text}]" not in listing.stdout
            ]:
                self.fault(binary, f"readelf does not show {missing}")
            for line in complaints(listing, self.path("edited", binary)) - complaints(
                original, self.path("original", binary)
            ):
                self.fault(binary, f"a new complaint of {line}")
        if self.section_headers:  # readelf finds the versions through them.
            self.counts["with a versioned need renamed"] += f"File: {growing_edit(binary).new_need} " in edited.stdout
        if not re.search(r"program headers, starting at offset (52|64)\n", edited.stdout):
            self.with_moved_headers.add(binary.path)
            self.counts["with moved program headers"] += 1
        if segment_count(again) != segment_count(edited):
            self.fault(binary, "the second edit added a segment")

    def strip(self, name, source, binaries):
        """Makes the form "SOURCE, NAME", and gives each file's complaints. One that is refused has no such form."""
        paths = [(self.path(source, binary), self.path(f"{source}, {name}", binary)) for binary in binaries]
        if len(paths) > 1:  # One process is much faster, and serves if it has nothing to say.
            result = run(*self.strips[name], *(shutil.copy(*pair) for pair in paths), status=None)
            if result.returncode == 0 and not result.stderr:
                return {binary.path: set() for binary in binaries}
        said = {}
        for binary, (path, output) in zip(binaries, paths, strict=True):
            output.unlink(missing_ok=True)
            result = run(*self.strips[name], path, "-o", output, status=None)
            said[binary.path] = complaints(result, path)
            if result.returncode != 0:
                output.unlink(missing_ok=True)
        return said

    def compare(self, loader, binaries):
        """Loads each form of the files whose originals this loader loads."""
        before = self.load(loader, [("original", binary) for binary in binaries])
        expected = {path: outcome for (_, path), outcome in before.items()}
        working = [binary for binary in binaries if expected[binary.path].loaded]
        self.counts[f"load with {loader.name} as they are"] += len(working)
        if loader is self.group.loader:
            self.compare_failures([binary for binary in binaries if binary not in working], expected)

        forms = {"edited": None, "edited twice": None} | {f"edited, {name}": name for name in self.strips}
        after = self.load(loader, [(form, binary) for form in forms for binary in working])
        for form, strip in forms.items():
            differing = [binary for binary in working if after[form, binary.path] != expected[binary.path]]
            self.counts[f"load with {loader.name}, {form}"] += len(working) - len(differing)
            if strip:
                self.strip(strip, "original", differing)
                plain = self.load(loader, [(f"original, {strip}", binary) for binary in differing])
            for binary in differing:
                if strip and plain[f"original, {strip}", binary.path] != expected[binary.path]:
                    self.remark(binary, f"the original does not survive {strip}")
                elif strip == "eu-strip" and binary.path in self.with_moved_headers:
                    self.remark(binary, "eu-strip destroys the program headers, which the edit had to move")
                else:
                    got = after[form, binary.path]
                    self.fault(binary, f"{form}: {loader.name} gave {got}, and before {expected[binary.path]}")

    def compare_failures(self, binaries, expected):
        """A file that lacks a library or a symbol here must come as far as it did."""
        after = self.load(self.group.loader, [("edited", binary) for binary in binaries])
        for binary in binaries:
            got = after["edited", binary.path]
            with_old_names = got.report.replace(LONGER, "").replace("/renamed/", "/libraries/")
            if (got.status, with_old_names) == expected[binary.path]:
                self.remark(binary, "the original does not load, and the edited file fails with the same words")
            else:
                self.fault(binary, f"edited: the loader gave {got}, and before {expected[binary.path]}")

    def copy_originals(self, binaries):
        for binary in binaries:
            shutil.copyfile(binary.path, self.path("original", binary)).chmod(0o755)
        if not self.section_headers:
            run("llvm-strip-22", "--strip-sections", *(self.path("original", binary) for binary in binaries))

    def try_batch(self, binaries):
        self.counts.update({"files": len(binaries), "needed the fallback": 0})
        self.copy_originals(binaries)
        binaries = self.edit(binaries, "original", "edited", 1)
        binaries = self.edit(binaries, "edited", "edited twice", 2)
        for binary in binaries:
            self.inspect(binary)
        for name in self.strips:
            said = self.strip(name, "edited", binaries)
            noisy = [binary for binary in binaries if said[binary.path]]
            said_before = self.strip(name, "original", noisy)
            for binary in noisy:
                for line in said[binary.path] - said_before[binary.path]:
                    self.remark(binary, f"a new complaint of {name}: {line}")
        self.compare(self.group.loader, binaries)
        if self.group.old_loader:
            self.compare(self.group.old_loader, [binary for binary in binaries if binary.kind != "static"])
        shutil.rmtree(self.work / "forms")

    def print_report(self):
        for what, count in self.counts.items():
            print(f"{count:6} {what}")
        for text, names in self.remarks.items():
            print(f"{len(names):6} where {text}: {', '.join(sorted(names)[:8])}{', ...' * (len(names) > 8)}")


def batches(binaries):
    """Keeps the forms that are on the disk at one time small."""
    batch, size = [], 0
    for binary in sorted(binaries, key=lambda binary: binary.path.stat().st_size):
        size += binary.path.stat().st_size
        if batch and (size > BATCH_BYTES or len(batch) == 200):
            yield batch
            batch, size = [], binary.path.stat().st_size
        batch.append(binary)
    yield batch


def try_group(group, work, **options):
    trial = Trial(group, work, **options)
    for batch in batches(group.binaries):
        trial.try_batch(batch)
    trial.print_report()
    if trial.faults:
        pytest.fail("\n".join(trial.faults), pytrace=False)
    assert trial.counts["edited twice"] == len(group.binaries) >= 20
    assert trial.counts[f"load with {group.loader.name} as they are"] >= 0.8 * len(group.binaries)
    assert not group.old_loader or trial.counts["load with glibc 2.17 as they are"] > 0
    return trial


@pytest.mark.parametrize("name", GROUPS)
def test_edited_files_load_as_before(name, tmp_path):
    trial = try_group(GROUPS[name](), tmp_path)
    assert bool(trial.with_moved_headers) == (name in ("manylinux", "musl"))


@pytest.mark.parametrize("name", ["armv7l", "ppc64le", "big-endian-s390x", "centos-7", "musl"])
def test_files_without_section_headers_load_as_before(name, tmp_path):
    """Nothing tells what follows their program headers, so these move."""
    try_group(GROUPS[name](), tmp_path, section_headers=False)


def spoil(path, section, start):
    """Fills a section with zeros from `start` on."""
    with open(path, "r+b") as file:
        header = ELFFile(file).get_section_by_name(section).header
        file.seek(header.sh_offset + start)
        file.write(bytes(header.sh_size - start))


@pytest.mark.parametrize("name", ["debian-amd64", "big-endian-s390x"])
def test_the_loaders_notice_damage(name, tmp_path):
    """Some of these stop the loader. Others pass it, and show only in what the process sees."""
    group = GROUPS[name]()
    trial = Trial(group, tmp_path)
    binaries = [binary for binary in group.binaries if binary.soname == "libz.so.1" or binary.path.name == "bash"]
    assert [binary.kind for binary in binaries] == ["program", "library"]
    trial.copy_originals(binaries)
    for section, start in [
        (None, 0),
        (".dynstr", 1),
        (".gnu.hash", 16),
        (".gnu.version_r", 0),
        (".note.gnu.build-id", 16),
    ]:
        for binary in trial.edit(binaries, "original", "edited", 1):
            if section:
                spoil(trial.path("edited", binary), section, start)
            outcomes = trial.load(group.loader, [("original", binary), ("edited", binary)])
            before, after = outcomes.values()
            assert before.loaded
            assert (after == before) == (section is None), (section, binary.path, after)
    assert not trial.faults

    # The renamed need is what the loader looks for.
    trial.edit(binaries, "original", "edited", 1)
    shutil.rmtree(trial.work / group.loader.name / "renamed")
    for outcome in trial.load(group.loader, [("edited", binary) for binary in binaries]).values():
        assert f"{LONGER}: cannot open shared object file" in outcome.report


REAL_WORK = """
    set -e
    seq 2000 | sort -r | gzip | zcat | xz | xzcat | bzip2 | bzcat | sed s/1/x/ | grep -c x
    echo café | iconv -f UTF-8 -t UTF-16 | sha256sum
    tar -cf - /usr/share/common-licenses 2>/dev/null | tar -tf - | wc -l
    perl -MPOSIX -MDigest::SHA=sha1_hex -Mthreads -e 'print threads->create(sub { sha1_hex(floor(2.5)) })->join, "\\n"'
    python3 -c 'import ctypes, hashlib, sqlite3, ssl; print(sqlite3.connect("").execute("select 6 * 7").fetchone())'
    openssl dgst -sha512 /usr/share/common-licenses/GPL-3
    file -L /usr/share/common-licenses/GPL-3
    dpkg --compare-versions 1.9 lt 1.10
"""


def test_a_debian_in_which_every_file_is_edited_does_real_work(tmp_path):
    """Here the programs run to their end, and all their libraries, the C library too, are edited ones."""
    group = GROUPS["debian-amd64"]()
    work = tmp_path.resolve()
    root = work / "root"
    shutil.copytree(
        group.folder, root, symlinks=True, ignore=shutil.ignore_patterns("doc", "include", "locale", "man", "zoneinfo")
    )
    binaries = [binary for binary in group.binaries if binary.kind != "static"]
    assert not edit_files((b.path, root / group.name_of(b.path), growing_edit(b)) for b in binaries)
    link_libraries(libraries_in(root), binaries, work)

    script = ["--setenv", "PATH", "/usr/bin:/bin", "/bin/bash", "-o", "pipefail", "-c", REAL_WORK]
    edited = sandbox(root, "--ro-bind", work, work, "--symlink", work / "renamed", "/renamed")
    assert run(*edited, *script).stdout == run(*sandbox(group.folder), *script).stdout
