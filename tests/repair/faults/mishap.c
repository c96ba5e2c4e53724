// Preloaded into the tool, to make something go wrong at an exact step. A step is a call that changes the disk or
// starts or awaits a program. MISHAP_STEP says which, and MISHAP_SIGNAL what happens: that signal, or for 0 a full
// disk.
#undef _FORTIFY_SOURCE
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static _Atomic int steps_left;
static int signal_number;

__attribute__((constructor)) static void start(void) {
  steps_left = atoi(getenv("MISHAP_STEP"));
  signal_number = atoi(getenv("MISHAP_SIGNAL"));
  unsetenv("LD_PRELOAD");  // patchelf is spared.
}

// Returns whether the call is to fail.
static int step(int needs_space) {
  if ((signal_number == 0 && !needs_space) || --steps_left != 0) return 0;
  (void)!write(STDOUT_FILENO, "mishap\n", 7);
  if (signal_number == 0) return errno = ENOSPC;
  kill(getpid(), signal_number);
  usleep(10000);  // Lets the signal overtake this call most of the time. Both orders must end well.
  return 0;
}

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

ssize_t pwrite64(int file, const void* bytes, size_t count, off64_t offset) {
  return step(1) ? -1 : REAL(pwrite64)(file, bytes, count, offset);
}

int open64(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return (flags & O_ACCMODE) != O_RDONLY && step(flags & O_CREAT) ? -1 : REAL(open64)(path, flags, mode);
}

int mkdir(const char* path, mode_t mode) {
  return step(access(path, F_OK) != 0) ? -1 : REAL(mkdir)(path, mode);
}

int rename(const char* from, const char* to) {
  return step(1) ? -1 : REAL(rename)(from, to);
}

// Not a step. It gives a signal that is waiting the time to act between two renames.
int unlink(const char* path) {
  if (signal_number != 0 && steps_left <= 0) usleep(2000);
  return REAL(unlink)(path);
}

int fsync(int file) {
  struct stat status;
  return fstat(file, &status) == 0 && S_ISREG(status.st_mode) && step(1) ? -1 : REAL(fsync)(file);
}

pid_t waitpid(pid_t process, int* status, int options) {
  step(0);
  return REAL(waitpid)(process, status, options);
}
