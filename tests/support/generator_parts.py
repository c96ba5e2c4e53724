"""The objects that generated files are linked from. They are compiled once, so that a case costs only links."""

from support import elf
from support.tool import run

SLOTS = 7
LOADERS = {"glibc": "/lib64/ld-linux-x86-64.so.2", "musl": "/lib/ld-musl-x86_64.so.1"}
# Each linked file has its own label written over this.
BLANK_LABEL = b"@" * 8

# `visit_N` says which file it is in and which file's `shared` the loader bound it to, then visits what it calls.
NODE = f"""
    typedef void Say(const char*);
    typedef void Visit(Say*);
    #define HIDDEN __attribute__((visibility("hidden")))
    extern Visit *const __start_calls HIDDEN, *const __stop_calls HIDDEN;
    __attribute__((section("calls"), used)) static Visit* no_call = 0;
    static const volatile char text[] = "{BLANK_LABEL.decode()}";
    static const volatile char* volatile label = text;
    #ifndef ROOT
    const char* shared(void) {{ return (const char*)label; }}
    #endif
    const char* shared(void);
    void VISIT(Say* say) {{
      say("("), say((const char*)label), say(shared());
      for (Visit* const* call = &__start_calls; call < &__stop_calls; ++call) if (*call) (*call)(say);
      say(")");
    }}"""
SAY = "#include <stdio.h>\nstatic void say(const char* text) { puts(text); }\n"
MAIN = SAY + "void visit(void*); int main(void) { visit(say); }"
# Loads one extension, as Python would, at a fraction of the cost.
IMPORTER = f"""{SAY}
    #include <dlfcn.h>
    int main(int count, char** words) {{
      void* module = dlopen(words[1], RTLD_NOW | RTLD_LOCAL);
      if (!module) return fputs(dlerror(), stderr), 1;
      ((void (*)(void*))dlsym(module, "visit"))(say);
    }}"""


def compile_parts(folder):
    def compile_one(name, source, *flags):
        run("gcc", "-c", "-fPIC", "-o", folder / f"{name}.o", *flags, "-x", "c", "-", input=source)

    for slot in range(SLOTS):
        compile_one(f"node{slot}", NODE, f"-DVISIT=visit_{slot}")
        call = f'void visit_{slot}(); __attribute__((section("calls"), used)) static void* call = visit_{slot};'
        compile_one(f"call{slot}", call)
        (folder / f"versions{slot}").write_text(f"V_{slot} {{ global: visit_{slot}; }};")
    compile_one("root", NODE, "-DVISIT=visit", "-DROOT")
    compile_one("module", "void* PyInit__ext(void) { return 0; }")
    compile_one("main", MAIN)
    compile_one("uses-libc", "int getpid(void); int process(void) { return getpid(); }")
    for libc, compiler, system in (("glibc", "gcc", "x86_64-linux-gnu"), ("musl", "musl-gcc", "x86_64-linux-musl")):
        elf.program(folder / libc / "importer", IMPORTER, cc=compiler)
        (folder / libc / "Scrt1.o").symlink_to(f"/usr/lib/{system}/Scrt1.o")
    (folder / "glibc/libc").symlink_to("/usr/lib/x86_64-linux-gnu/libc.so.6")
    # musl's own file has no SONAME, and would be needed by its path. This one is only linked against.
    functions = "".join(f"void {name}(void) {{}}" for name in ("getpid", "puts", "__libc_start_main", "_init", "_fini"))
    elf.library(folder / "musl/libc", functions, "-nostdlib", "-fno-builtin", soname="libc.so")
    return folder
