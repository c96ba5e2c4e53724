"""`sdk hot-symbols` on profiles that are written here, so that their weights are exact."""

import gzip

import pytest
from support import elf
from support.gpu_sdks import write
from support.profiles import hot_symbols
from support.tool import TRUEWHEEL, run, truewheel

SOURCE = (
    "".join(f"int {name}(void) {{ return {n}; }}" for n, name in enumerate(["a", "b", "c", "d", "add", "top"]))
    + """
    int split(void) __asm__("split.part.3"); int split(void) { return 10; }
    int rare(void) __asm__("split.cold"); int rare(void) { return 11; }
    int inner(void) { return 12; } int outer(void) __attribute__((alias("inner")));
    void large(void) { __asm__(".skip 70000"); }"""
)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return elf.library(tmp_path_factory.mktemp("lib") / "libx.so.1.2", SOURCE, soname="libx.so.1")


def listed(library, text, *arguments):
    return hot_symbols(library, "-", *arguments, input=text)


def refusal(library, text, *arguments, status=1):
    result = truewheel("sdk", "hot-symbols", "-", "--library", library, *arguments, input=text, status=status)
    assert result.stdout == ""
    return result.stderr


def line(symbol, period=1, dso="/lib/libx.so.1.2", event="cycles"):
    return f"   Web Worker 2  4321 [001] 12.500000: {period:10} {event}:      7f0011223344 {symbol} ({dso})\n"


def test_periods_are_weights_and_other_files_do_not_count(library):
    text = line("a+0x1", 10) * 3 + line("add@@V_1+0x2", 50) + line("b", 99, "/lib/libxy.so") + line("c@plt", 99)
    assert listed(library, text) == ["add", "a"]


def test_the_address_that_faulted_is_not_where_the_code_ran(library):
    fault = "p 1 1.0: 1 page-faults: 7f00112200 a (/libx.so.1) "
    assert listed(library, f"{fault}ffffffff8100 c ([kernel.kallsyms])\n{fault}7f00112233 b (/libx.so.1)") == ["b"]


def test_a_threads_number_is_not_a_period(library):
    text = "prog 4000000 cycles:      7f0011223344 a\n" + "prog    12 cycles:      7f0011223344 b\n" * 2
    assert listed(library, text) == ["b", "a"]


@pytest.mark.parametrize(
    "dso",
    ["/a b/libx.so.1.2 (deleted)", "/site/x.libs/libx-0a1b2c3d.so.1.2", "/lib/libx.so.1.3", "libx.so", "/:)/libx.so"],
)
def test_other_names_of_the_library(library, dso):
    assert listed(library, line("a", dso=dso)) == ["a"]


def test_links_modules_and_any_other_name(library, tmp_path):
    (tmp_path / "libother.so").symlink_to(library)
    assert listed(tmp_path / "libother.so", line("a")) == ["a"]
    module = elf.library(tmp_path / "_m.cpython-312-aarch64-linux-gnu.so", SOURCE, soname=False, cc=elf.AARCH64_CC)
    assert listed(module, line("a", dso="/_m.cpython-311-x86_64-linux-gnu.so")) == ["a"]
    text = line("a", dso="/lib/liby.so") * 2 + line("f", dso="[kernel.kallsyms]")
    assert "`/lib/liby.so` (2), `[kernel.kallsyms]` (1)" in refusal(library, text)
    assert listed(library, text, "--profiled-as", "liby.so") == ["a"]


def test_clones_and_aliases(library):
    assert listed(library, "split.isra.0 3\nouter 2\n") == ["split.part.3", "inner", "outer"]
    assert listed(library, "_init 5\nsplit.cold 3\n") == ["split.part.3"]


def test_an_inlined_frame_belongs_to_the_function_that_holds_it(library):
    stack = "\t 11 a+0x1 (inlined)\n\t 11 b+0x1 (/libx.so)\n\t 22 c+0x1 (inlined)\n\t 33 main (/prog)\n"
    for text in (stack, stack.replace("\t", "    ")):
        assert listed(library, "prog 1 1.0: 5 cycles:\n" + text.replace(" 11", " 111")) == ["b", "c"]


def test_folded_frames(library):
    text = "my prog;a_[k] 9\nb (run.py:1) 9\nc_[i] 9\nc (libc.so.6) 9\n"
    text += "f<[u8; d]> 9\ntop (x.c:1);memcpy 2.5\nlibx.so`add 1\n 7"
    assert listed(library, text) == ["top", "add"]


def test_typed_text(library, tmp_path):
    for text in ("a 1\n\n  b   2  \n# a note\n", line("a") + line("b", 2).replace("\n", "  \n")):
        for ending in ("\r\n", "\r"):
            (tmp_path / "p").write_bytes(("\ufeff" + text.replace("\n", ending)).encode())
            assert hot_symbols(library, tmp_path / "p") == ["b", "a"]


@pytest.mark.parametrize(("share", "count"), [("50", 1), ("0.8", 2), ("80.1%", 3), ("1%", 1), ("1", 4), ("100%", 4)])
def test_the_share_to_cover(library, share, count):
    text = "d 5\nc 15\nb 30\na 50\nelsewhere 900\n"
    result = truewheel("sdk", "hot-symbols", "-", "--library", library, "--cover", share, input=text)
    assert result.stdout.split() == list("abcd")[:count]
    assert "100 of 1000 samples" in result.stderr and f"covers {[50, 80, 95, 100][count - 1]} of" in result.stderr


@pytest.mark.parametrize("share", ["0", "101", "-5", "most", "nan", "1e1", "%"])
def test_what_is_no_share(library, share):
    assert "--cover" in refusal(library, "a 1", f"--cover={share}", status=2)


def test_profiles_and_events_weigh_the_same_unless_summed(library, tmp_path):
    long, short = write(tmp_path / "long", "a 600\nb 400\n"), write(tmp_path / "short", "c 9\nb 1\n")
    assert hot_symbols(library, long, short) == hot_symbols(library, short, long) == ["c", "a", "b"]
    diluted = write(tmp_path / "diluted", "c 9\nb 1\nelsewhere 990\n")
    assert hot_symbols(library, long, diluted) == ["c", "a", "b"]
    assert hot_symbols(library, long, short, "--merge", "sum") == ["a", "b", "c"]
    assert listed(library, line("a", 600) + line("b", 400) + line("c", 1, event="page-faults")) == ["c", "a", "b"]
    unrelated = write(tmp_path / "unrelated", "f 1")
    assert "unrelated` has no sample" in truewheel("sdk", "hot-symbols", long, unrelated, "--library", library).stderr


def test_callees_follow_their_usual_callers(library):
    text = "top;a 50\nb 40\nb;d 10\ntop;d 2\ntop;c 20\nadd 30\n"
    assert listed(library, text) == ["a", "top", "c", "b", "d", "add"]
    assert listed(library, "a 9\nlarge 5\nb 3\nlarge;c 1\n") == ["a", "large", "b", "c"]
    assert listed(library, "a;b;a;b;a 2\nc 1\n") == ["a", "b", "c"]


def test_a_stale_profile_is_told(library):
    result = truewheel(
        "sdk", "hot-symbols", "-", "--library", library, input=line("a") + line("gone") + line("[unknown]")
    )
    assert "covers 1 of them (33.3%)" in result.stderr and "`gone` (1)" in result.stderr


def test_what_is_no_profile(library, tmp_path):
    assert "line 2: `a;b`" in refusal(library, "a 1\na;b\n")
    assert "no samples" in refusal(library, "")
    assert "name the file" in refusal(library, "PERFILE2")
    (tmp_path / "packed").write_bytes(gzip.compress(b"a 1"))
    (tmp_path / "wide").write_bytes("a 1".encode("utf-16"))
    for name, cause in {"packed": "compressed", "wide": "UTF-8", "gone": "No such file", "": "directory"}.items():
        assert cause in truewheel("sdk", "hot-symbols", tmp_path / name, "--library", library, status=1).stderr
    assert "ELF" in refusal(tmp_path / "wide", "a 1")


def test_a_failure_keeps_the_old_list(library, tmp_path):
    output = write(tmp_path / "hot.txt", "old\n")
    refusal(library, "f 1", "-o", output)
    assert output.read_text() == "old\n"
    assert listed(library, "a 1", "-o", output) == [] and output.read_text() == "a\n"
    assert "is an input" in refusal(library, "a 1", "-o", library, status=2)


def test_a_long_profile_is_streamed(library):
    stack = f"prog 1 1.0: 5 cycles:\n\t 111 {'x' * 10_000} (/libc.so)\n\t 222 a (/libx.so)\n"
    command = 'yes "$1" | head -n 16000 | /usr/bin/time -f %M "$0" sdk hot-symbols - --library "$2"'
    result = run("sh", "-c", command, TRUEWHEEL, stack, library)
    assert "4000 of 4000 samples" in result.stderr and int(result.stderr.split()[-1]) < 30_000


def test_a_namesake_in_another_folder_is_reported_and_can_be_left_out(library):
    text = "/site/mine/libx.so`a 5\n/site/other/libx.so`b 9\n"
    assert "--profiled-as" in truewheel("sdk", "hot-symbols", "-", "--library", library, input=text).stderr
    for name in ("mine/libx.so", "/site/mine/libx.so.1", "./mine/libx.so"):
        assert listed(library, text, "--profiled-as", name, "-o", "-") == ["a"]
    assert "no sample" in refusal(library, text, "--profiled-as", "ine/libx.so")


def test_a_clone_that_perf_takes_for_inlined_is_found_without_its_scopes(tmp_path):
    source = "namespace ns { template <class T> int insert(T) { return 1; } template int insert(long); }"
    write(tmp_path / "x.cpp", source + ' extern "C" int work() { return 2; }')
    run("g++", "-shared", "-fPIC", "x.cpp", "-o", "libx.so", cwd=tmp_path)
    text = "prog 1 1.0: 5 cycles:\n\t 1385 insert<long int>+0x5 (inlined)\n\t 2899 work+0x9 (/libx.so)\n"
    assert listed(tmp_path / "libx.so", text) == ["_ZN2ns6insertIlEEiT_", "work"]
    assert listed(tmp_path / "libx.so", "work;insert 5") == ["work"]


def test_perfs_report_is_refused(library):
    assert "`perf report`" in refusal(library, "# Overhead\n     5.76%  prog   libx.so   [.] a\n182 a\n61 0x5;a\n")
