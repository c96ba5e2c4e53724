// Has the real loader load files, and prints what a process then sees of each. loaders.py builds it for each C library.
//
// As a program it reads jobs from stdin, in fields that tabs separate, and runs each in a child:
//   open SYMBOLS LIBRARY       `dlopen` with every relocation done
//   start SYMBOLS COMMAND...   `exec`, with the other form of this file preloaded
// With -DPRELOAD it is a library that reports on the program and ends it, after the kernel, the loader and the
// constructors of its libraries have run. The program's own code never does, so any program may be started.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct object {
  const struct link_map* map;
  ElfW(Addr) end;
};

// Reads the program headers as an unwinder or a crash reporter does. An edit may move notes, but not change them.
static int report_headers(struct dl_phdr_info* info, size_t size, void* data) {
  struct object* object = data;
  if (info->dlpi_addr != object->map->l_addr) return 0;
  unsigned long notes = 0, unwind_table = 0, thread_data = 0, stack = 0;
  const char* interpreter = "none";
  for (const ElfW(Phdr)* header = info->dlpi_phdr; header < info->dlpi_phdr + info->dlpi_phnum; ++header) {
    const unsigned char* bytes = (const unsigned char*)(info->dlpi_addr + header->p_vaddr);
    if (header->p_type == PT_LOAD) object->end = header->p_vaddr + header->p_memsz;
    if (header->p_type == PT_INTERP) interpreter = (const char*)bytes;
    if (header->p_type == PT_GNU_EH_FRAME) unwind_table = header->p_vaddr;
    if (header->p_type == PT_TLS) thread_data = header->p_memsz;
    if (header->p_type == PT_GNU_STACK) stack = header->p_flags;
    // Old patchelf left a PT_NOTE that points into the program headers, as in CUDA 12.1's libnvrtc. That is no note.
    const int is_note = header->p_type == PT_NOTE &&
                        (ElfW(Addr))bytes - (ElfW(Addr))info->dlpi_phdr >= info->dlpi_phnum * sizeof *header;
    for (size = 0; is_note && size < header->p_filesz; ++size) notes += bytes[size];
  }
  printf("interpreter %s, notes %lu, unwind table %lx, thread data %lu, stack %lu, symbols", interpreter, notes,
         unwind_table, thread_data, stack);
  return 1;
}

// Ends the process. `symbols` are names with commas between them, to be found through the file's hash table.
static void report(void* handle, char* symbols) {
  struct object object = {0, 0};
  dlinfo(handle, RTLD_DI_LINKMAP, &object.map);
  if (!dl_iterate_phdr(report_headers, &object)) printf("no program headers");
  for (char* name = strtok(symbols, ","); name; name = strtok(0, ",")) {
    const ElfW(Addr) offset = (ElfW(Addr))dlsym(handle, name) - object.map->l_addr;
    printf(" %lx", offset < object.end ? (unsigned long)offset : 0);
  }
  fflush(stdout);
  _exit(0);
}

#ifdef PRELOAD

__attribute__((constructor)) static void report_on_program(void) {
  report(dlopen(0, RTLD_NOW), getenv("PROBE_SYMBOLS"));
}

#else

static void do_job(char* line, const char* preload) {
  char* fields[16] = {0};
  for (int count = 0; count < 15 && line; ++count) fields[count] = strsep(&line, "\t\n");
  for (int index = 2; fields[index]; ++index) {
    if (!*fields[index]) fields[index] = 0;
  }
  alarm(120);
  if (strcmp(fields[0], "open") == 0) {
    void* handle = dlopen(fields[2], RTLD_NOW);
    if (handle) report(handle, fields[1]);
    fprintf(stderr, "%s", dlerror());
  } else {
    setenv("PROBE_SYMBOLS", fields[1], 1);
    setenv("LD_PRELOAD", preload, 1);
    execv(fields[2], fields + 2);
    perror("exec");
  }
  _exit(1);
}

// usage: probe PRELOAD_LIBRARY STAND_IN_LIBRARY
int main(int argc, char** argv) {
  static char line[1 << 16];
  if (argc != 3 || !dlopen(argv[2], RTLD_NOW | RTLD_GLOBAL)) return 2;
  while (fgets(line, sizeof line, stdin)) {
    if (fork() == 0) {
      close(0);
      dup2(1, 2);
      do_job(line, argv[1]);
    }
    int status = -1;
    wait(&status);
    printf("\nwait status %d\n", status);
    fflush(stdout);
  }
  return 0;
}

#endif
