"""A small C++ library with every kind of name, real profiles of it, and the list that `sdk hot-symbols` prints."""

import re

from support.tool import run, truewheel

SOURCE = r"""
#include <cstdarg>
#include <string>
#include <vector>
#define WORK(n) for (volatile long i = 0; i < (n) * 4000000L; i = i + 1);
#define APART __attribute__((noinline))
namespace { APART int hidden(int x, int unused) { WORK(1) return x; } }
static inline __attribute__((always_inline)) void inlined() { WORK(1) }
namespace ns {
struct A {
  APART A();
  APART void operator()(int) const;
  APART bool operator<(const A&);
  APART operator std::vector<int>();
};
A::A() { WORK(1) }
void A::operator()(int) const { WORK(1) }
bool A::operator<(const A&) { WORK(1) return true; }
A::operator std::vector<int>() { WORK(1) return {}; }
APART void hottest(int) { WORK(12) }
APART void hottest(double) { WORK(1) }
template <class T> APART std::vector<T> generic(T) { WORK(1) return {}; }
APART std::string text() { WORK(1) return ""; }
APART void print(va_list) { WORK(1) }
APART void idle() { WORK(1) }
}
extern "C" void work(int n, ...) {
  ns::A a; a(1); a < a; std::vector<int> v = a;
  ns::hottest(1); ns::generic(1L); ns::text(); hidden(n, 2); inlined();
  va_list list; va_start(list, n); ns::print(list); va_end(list);
  [](int) APART { WORK(1) }(1);
}
"""
# A part of the symbol of each function that runs.
BUSY = ["7hottestEi", "6hidden", "1AC2Ev", "1AclEi", "1Alt", "1Acv", "7genericIl", "4textB", "5print", "UliE", "work"]


def busy_library(path, compiler="g++"):
    path.parent.mkdir(parents=True, exist_ok=True)
    flags = ["-O2", "-g", "-fno-omit-frame-pointer", "-shared", "-fPIC"]
    path.with_suffix(".cpp").write_text(SOURCE)
    run(compiler, *flags, path.with_suffix(".cpp"), "-o", path)
    return path


def record(output, *command, options=()):
    """`cpu-clock` needs no hardware counters, and `-N` keeps copies of the files out of the home folder."""
    run("perf", "record", "-qN", "-e", "cpu-clock:u", *options, "-o", output, "--", *command)
    return output


def hot_symbols(library, *arguments, **options):
    return truewheel("sdk", "hot-symbols", *arguments, "--library", library, **options).stdout.split()


def assert_lists_the_busy_functions(symbols, library, but=()):
    defined = {line.split()[-1] for line in run("nm", "--defined-only", library).stdout.splitlines()}
    assert set(symbols) <= defined and len(set(symbols)) == len(symbols)
    assert [part for part in BUSY if part not in but and not any(part in symbol for symbol in symbols)] == []
    assert not any(re.search("idle|1AC1Ev|cold", symbol) for symbol in symbols)
