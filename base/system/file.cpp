#include "base/system/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <memory>
#include <utility>

#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

struct stat status_of(int descriptor, const std::string& path) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0) fail_errno("cannot examine `" + path + "`");
  return status;
}

}  // namespace

File::File(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)), appended_(other.appended_) {}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

File File::open(const std::string& path, Access access) {
  // O_NONBLOCK keeps a FIFO from hanging the open; it means nothing for a regular file.
  const int descriptor = ::open(path.c_str(), (access == Access::read ? O_RDONLY : O_RDWR) | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) fail_errno("cannot open `" + path + "`");
  File file(descriptor, path);
  if (!S_ISREG(status_of(descriptor, path).st_mode)) fail("`{}` is not a regular file", path);
  return file;
}

File File::create(const std::string& path, unsigned mode) {
  const int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
  if (descriptor < 0) fail_errno("cannot create `" + path + "`");
  return {descriptor, path};
}

uint64_t File::size() const {
  return static_cast<uint64_t>(status_of(descriptor_, path_).st_size);
}

unsigned File::mode() const {
  return status_of(descriptor_, path_).st_mode & 0777U;
}

void File::read_into(uint64_t offset, char* buffer, size_t count) const {
  for (size_t done = 0; done < count;) {
    const ssize_t got = pread(descriptor_, buffer + done, count - done, static_cast<off_t>(offset + done));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) fail_errno("cannot read `" + path_ + "`");
    if (got == 0) fail("`{}` is cut short", path_);
    done += static_cast<size_t>(got);
  }
}

void File::write_at(uint64_t offset, std::string_view bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t put =
        pwrite(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    if (put < 0 && errno == EINTR) continue;
    if (put < 0) fail_errno("cannot write `" + path_ + "`");
    done += static_cast<size_t>(put);
  }
}

void File::append(std::string_view bytes) {
  write_at(appended_, bytes);
  appended_ += bytes.size();
}

void File::close() {
  if (descriptor_ >= 0 && ::close(std::exchange(descriptor_, -1)) != 0) fail_errno("cannot write `" + path_ + "`");
}

std::string read_file(const std::string& path, uint64_t limit) {
  const std::unique_ptr<FILE, int (*)(FILE*)> stream(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!stream) fail_errno("cannot open `" + path + "`");
  const auto expected = static_cast<uint64_t>(status_of(fileno(stream.get()), path).st_size);
  std::string bytes;
  for (uint64_t step = std::max<uint64_t>(expected + 1, 4096); std::feof(stream.get()) == 0; step = 1 << 20) {
    const size_t held = bytes.size();
    if (expected <= limit) {
      bytes.resize(held + step);
      bytes.resize(held + std::fread(bytes.data() + held, 1, step, stream.get()));
    }
    if (std::ferror(stream.get()) != 0) fail_errno("cannot read `" + path + "`");
    if (expected > limit || bytes.size() > limit) fail("`{}` is over the limit of {} MiB", path, limit >> 20);
  }
  return bytes;
}

std::optional<std::string> read_file_if_present(const std::string& path) {
  if (!is_file(path) || access(path.c_str(), R_OK) != 0) return std::nullopt;
  return read_file(path);
}

void write_file(const std::string& path, std::string_view bytes) {
  File file = File::create(path);
  file.append(bytes);
  file.close();
}

void copy_bytes(const ByteSource& from, File& to) {
  from.stream(0, from.size(), [&](std::string_view piece) { to.append(piece); });
}

bool same_bytes(const ByteSource& left, const ByteSource& right) {
  constexpr uint64_t step = 256 * 1024;
  const uint64_t size = left.size();
  if (size != right.size()) return false;
  for (uint64_t at = 0; at < size; at += step) {
    const uint64_t count = std::min(step, size - at);
    if (left.read(at, count) != right.read(at, count)) return false;
  }
  return true;
}

bool is_file(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

bool is_folder(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

bool same_file(const std::string& left, const std::string& right) {
  struct stat a{};
  struct stat b{};
  return stat(left.c_str(), &a) == 0 && stat(right.c_str(), &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

std::optional<std::string> real_path(const std::string& path) {
  char resolved[PATH_MAX];
  if (realpath(path.c_str(), resolved) == nullptr) return std::nullopt;
  return resolved;
}

std::string absolute_path(const std::string& path) {
  if (path.starts_with('/')) return path;
  const std::optional<std::string> current = real_path(".");
  if (!current) fail_errno("cannot find the current folder");
  return join_path(*current, path);
}

std::optional<std::string> read_link(const std::string& path) {
  char target[PATH_MAX];
  const ssize_t length = readlink(path.c_str(), target, sizeof target);
  if (length < 0) return std::nullopt;
  return std::string(target, static_cast<size_t>(length));
}

std::vector<std::string> list_folder(const std::string& path, std::string_view suffix) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  if (!folder) return names;
  while (const dirent* entry = readdir(folder.get())) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != ".." && name.ends_with(suffix)) names.emplace_back(name);
  }
  std::ranges::sort(names);
  return names;
}

void make_folders(const std::string& path) {
  if (path.empty() || is_folder(path)) return;
  make_folders(folder_of(path));
  if (mkdir(path.c_str(), 0777) == 0) return;
  const int cause = errno;
  if (is_folder(path)) return;
  errno = cause;
  fail_errno("cannot create the folder `" + path + "`");
}

uint64_t free_space(const std::string& folder) {
  struct statvfs status{};
  if (statvfs(folder.c_str(), &status) != 0) return 0;
  return static_cast<uint64_t>(status.f_bavail) * status.f_frsize;
}

}  // namespace truewheel
