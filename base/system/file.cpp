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

#include "base/system/input_watch.h"
#include "base/text/posix_path.h"

namespace truewheel {
namespace {

struct stat status_of(int descriptor, const std::string& path) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0) fail_errno("cannot examine `" + path + "`");
  return status;
}

bool means_absent(int error) {
  return error == ENOENT || error == ENOTDIR || error == ELOOP || error == ENAMETOOLONG;
}

/// Some file systems have no way to sync.
bool is_synced(int result) {
  return result == 0 || errno == EINVAL || errno == ENOSYS || errno == ENOTSUP;
}

using OpenFolder = std::unique_ptr<DIR, int (*)(DIR*)>;

std::vector<std::string> names_in(const OpenFolder& folder, const std::string& path, std::string_view suffix) {
  std::vector<std::string> names;
  while (true) {
    errno = 0;
    const dirent* entry = readdir(folder.get());
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name != "." && name != ".." && name.ends_with(suffix)) names.emplace_back(name);
  }
  if (errno != 0) fail_errno("cannot read the folder `" + path + "`");
  std::ranges::sort(names);
  return names;
}

void sync_through_folder(const std::string& path, int (*call)(int)) {
  const OpenFolder folder(opendir(path.empty() ? "." : path.c_str()), closedir);
  if (!folder && errno == EACCES) return;  // A folder that may be written but not read cannot be synced.
  if (!folder || !is_synced(call(dirfd(folder.get())))) fail_errno("cannot write the folder `" + path + "`");
}

}  // namespace

File::File(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)),
      path_(std::move(other.path_)),
      appended_(other.appended_),
      writes_back_(other.writes_back_) {}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

File File::open(const std::string& path, Access access) {
  // O_NONBLOCK keeps a FIFO from hanging the open; it means nothing for a regular file.
  const int descriptor = ::open(path.c_str(), (access == Access::read ? O_RDONLY : O_RDWR) | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) fail_errno("cannot open `" + path + "`");
  File file(descriptor, path);
  const struct stat status = status_of(descriptor, path);
  if (!S_ISREG(status.st_mode)) fail("`{}` is not a regular file", path);
  if (access == Access::read) {
    watch_input(path, status);
  } else {
    forget_input(path);
  }
  return file;
}

File File::create(const std::string& path, unsigned mode) {
  const int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
  if (descriptor < 0) fail_errno("cannot create `" + path + "`");
  forget_input(path);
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
  constexpr uint64_t step = 8 << 20;
  const uint64_t from = offset / step * step;
  const uint64_t to = (offset + bytes.size()) / step * step;
  // It does not wait for the disk, and `sync` reports what goes wrong.
  if (writes_back_ && to > from) {
    sync_file_range(descriptor_, static_cast<off_t>(from), static_cast<off_t>(to - from), SYNC_FILE_RANGE_WRITE);
  }
}

void File::append(std::string_view bytes) {
  write_at(appended_, bytes);
  appended_ += bytes.size();
}

void File::sync() const {
  if (!is_synced(fsync(descriptor_))) fail_errno("cannot write `" + path_ + "`");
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
  const std::optional<FileIdentity> identity = file_identity(left);
  return identity && identity == file_identity(right);
}

std::optional<FileIdentity> file_identity(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileIdentity(status.st_dev, status.st_ino);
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
  const OpenFolder folder(opendir(path.c_str()), closedir);
  // These say nothing about the folder.
  if (!folder && (errno == EMFILE || errno == ENFILE || errno == ENOMEM)) {
    fail_errno("cannot read the folder `" + path + "`");
  }
  return folder ? names_in(folder, path, suffix) : std::vector<std::string>();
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

void require_accessible(const std::string& path) {
  // Asking for `folder/.` takes the right to enter the folder. `access` would judge by other rights than `open` does.
  struct stat status{};
  bool is_accessible = stat(path.c_str(), &status) == 0;
  if (is_accessible && S_ISDIR(status.st_mode)) {
    is_accessible = stat((path + "/.").c_str(), &status) == 0;
  } else if (is_accessible && S_ISREG(status.st_mode)) {
    File::open(path);
  }
  if (!is_accessible && !means_absent(errno)) fail_errno("cannot read `" + path + "`");
}

std::optional<std::string> read_named_file_if_present(const std::string& path) {
  require_accessible(path);
  return is_file(path) ? std::optional(read_file(path)) : std::nullopt;
}

std::vector<std::string> list_named_folder(const std::string& path, std::string_view suffix) {
  require_accessible(path);
  const OpenFolder folder(opendir(path.c_str()), closedir);
  if (!folder && !means_absent(errno)) fail_errno("cannot read the folder `" + path + "`");
  return folder ? names_in(folder, path, suffix) : std::vector<std::string>();
}

void sync_folder(const std::string& folder) {
  sync_through_folder(folder, fsync);
}

void sync_tree(const std::string& folder) {
  sync_through_folder(folder, syncfs);
}

}  // namespace truewheel
