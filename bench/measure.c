// usage: measure RESULT_FILE FOLDER COMMAND...
//
// Runs COMMAND and writes: wall seconds, CPU seconds, peak memory of any one process, and the peak growth of the file
// system that holds FOLDER, both in bytes.
//
// A child's ru_maxrss starts at the size of the process that forked it, so a command started from Python would never
// seem smaller than Python. Disk use is read from the file system's free space, not by walking folders: that costs
// microseconds, and it sees files that have no name.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const char* folder;
static _Atomic long long least_free;

static void fail(const char* what) {
  perror(what);
  exit(127);
}

static long long free_bytes(void) {
  struct statvfs status;
  if (statvfs(folder, &status) != 0) fail(folder);
  return (long long)(status.f_bfree * status.f_frsize);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds(struct timeval time) {
  return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

// Often at first, for jobs that last milliseconds; then seldom enough to take nothing from the command.
static void* watch_disk(void* unused) {
  for (int sample = 0;; sample++) {
    const long long bytes = free_bytes();
    if (bytes < least_free) least_free = bytes;
    usleep(sample < 100 ? 2000 : 20000);
  }
  return unused;
}

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  folder = argv[2];
  const long long free_before = least_free = free_bytes();
  const double start = now();
  const pid_t child = fork();
  if (child < 0) fail("fork");
  if (child == 0) {
    execvp(argv[3], argv + 3);
    fail(argv[3]);
  }
  pthread_t watcher;
  if (pthread_create(&watcher, NULL, watch_disk, NULL) != 0) fail("pthread_create");
  int status;
  struct rusage usage;
  if (wait4(child, &status, 0, &usage) < 0) fail("wait4");
  const double wall = now() - start;

  FILE* result = fopen(argv[1], "w");
  if (!result) fail(argv[1]);
  fprintf(result, "%f %f %lld %lld\n", wall, seconds(usage.ru_utime) + seconds(usage.ru_stime),
          usage.ru_maxrss * 1024LL, free_before - least_free);
  if (fclose(result) != 0) fail(argv[1]);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
