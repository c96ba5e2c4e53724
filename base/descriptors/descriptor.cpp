#include "base/descriptors/descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>

#include "base/errors/error.h"

namespace truewheel {
namespace {

bool is_open_descriptor(int descriptor) {
  return fcntl(descriptor, F_GETFD) >= 0;
}

}  // namespace

void fill_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // `open` gives the lowest free number. A bare root has no /dev/null, but any descriptor keeps the number taken.
    if (is_open_descriptor(descriptor) || open("/dev/null", O_RDWR) >= 0 || open("/", O_PATH) >= 0) continue;
    fail_errno("cannot open anything in place of a closed standard stream");
  }
}

bool write_fully(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t put = write(descriptor, bytes.data(), bytes.size());
    if (put >= 0) {
      bytes.remove_prefix(static_cast<size_t>(put));
    } else if (errno == EAGAIN) {
      // The flag is shared with the parent, so it is not ours to clear.
      pollfd writable{descriptor, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

size_t free_descriptors(size_t enough) {
  const long limit = sysconf(_SC_OPEN_MAX);
  if (limit < 0) return enough;
  size_t count = 0;
  for (int descriptor = 0; descriptor < limit && count < enough; ++descriptor) {
    if (!is_open_descriptor(descriptor)) ++count;
  }
  return count;
}

}  // namespace truewheel
