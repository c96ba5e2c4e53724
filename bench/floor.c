// usage: floor WHEEL MEMBER_TABLE COPY THREADS
//
// The least that a repair must do: inflate and hash every member once, and copy the wheel. It shares no code with
// truewheel. Each line of MEMBER_TABLE is "data-offset compressed-size size is-deflated", largest first.
// It prints the XOR of the members' SHA-256 digests, so that the caller can tell that the work was done.
#define _GNU_SOURCE
#include <fcntl.h>
#include <libdeflate.h>
#include <openssl/evp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { digest_size = 32, most_threads = 1024 };

static const unsigned char* wheel;
static size_t wheel_size;
static int input, output;
static FILE* table;
static unsigned char combined[digest_size];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void require(int condition, const char* what) {
  if (condition) return;
  fprintf(stderr, "floor: cannot %s\n", what);
  exit(1);
}

// Huge pages spare most of the page faults, which would otherwise cost as much as inflating does.
static unsigned char* reserve(size_t size) {
  void* memory = mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(memory != MAP_FAILED, "reserve memory");
  madvise(memory, size + 1, MADV_HUGEPAGE);
  return memory;
}

static void* hash_members(void* unused) {
  struct libdeflate_decompressor* inflater = libdeflate_alloc_decompressor();
  EVP_MD* sha256 = EVP_MD_fetch(NULL, "SHA256", NULL);
  unsigned char* buffer = NULL;
  size_t offset, compressed_size, size;
  int deflated;
  // stdio locks the stream for each call, which makes the table a work queue.
  while (fscanf(table, "%zu %zu %zu %d", &offset, &compressed_size, &size, &deflated) == 4) {
    if (!buffer) buffer = reserve(size);  // No later member is larger.
    const unsigned char* bytes = wheel + offset;
    if (deflated) {
      require(libdeflate_deflate_decompress(inflater, bytes, compressed_size, buffer, size, NULL) == 0, "inflate");
      bytes = buffer;
    }
    unsigned char digest[digest_size];
    require(EVP_Digest(bytes, size, digest, NULL, sha256, NULL), "hash");
    pthread_mutex_lock(&lock);
    for (int i = 0; i < digest_size; i++) combined[i] ^= digest[i];
    pthread_mutex_unlock(&lock);
  }
  return unused;
}

static void copy_wheel(void) {
  for (off_t done = 0; (size_t)done < wheel_size;) {
    require(sendfile(output, input, &done, wheel_size - (size_t)done) > 0, "copy the wheel");
  }
}

int main(int argc, char** argv) {
  require(argc == 5, "run without four arguments");
  input = open(argv[1], O_RDONLY);
  table = fopen(argv[2], "r");
  output = open(argv[3], O_WRONLY | O_CREAT | O_TRUNC, 0644);
  require(input >= 0 && table && output >= 0, "open the files");
  wheel_size = (size_t)lseek(input, 0, SEEK_END);
  wheel = mmap(NULL, wheel_size, PROT_READ, MAP_PRIVATE, input, 0);
  require(wheel != MAP_FAILED, "map the wheel");

  const int count = atoi(argv[4]) < most_threads ? atoi(argv[4]) : most_threads;
  pthread_t threads[most_threads];
  for (int i = 0; i < count; i++) require(pthread_create(&threads[i], NULL, hash_members, NULL) == 0, "start a thread");
  copy_wheel();
  for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
  for (int i = 0; i < digest_size; i++) printf("%02x", combined[i]);
  puts("");
  return 0;
}
