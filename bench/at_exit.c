// Preloaded into a program, it copies the process's mappings to the file that SMAPS_COPY names, as the program ends.
#include <stdio.h>
#include <stdlib.h>

__attribute__((destructor)) static void copy_mappings(void) {
  FILE* from = fopen("/proc/self/smaps", "r");
  FILE* to = fopen(getenv("SMAPS_COPY"), "w");
  if (!from || !to) abort();
  for (int c; (c = getc(from)) != EOF;) putc(c, to);
  if (fclose(to) != 0) abort();
}
