#include "sdk/hot_symbols/profile_file.h"

#include <cstdio>
#include <memory>

#include "base/errors/error.h"
#include "base/log/log.h"
#include "base/system/environment.h"
#include "base/system/file.h"
#include "base/system/process.h"
#include "base/text/text.h"
#include "sdk/hot_symbols/profile_text.h"

namespace truewheel {
namespace {

/// In either byte order.
bool has_perf_magic(std::string_view start) {
  return start.starts_with("PERFILE2") || start.starts_with("2ELIFREP");
}

/// perf alone knows its format, and finds the profiled files by their build IDs.
void read_perf_data(const std::string& path, const SampleSink& sink) {
  const std::optional<std::string> perf = find_program("perf");
  if (!perf) {
    fail(
        "perf.data is read by the program `perf`, which is not on PATH. Install it (Debian's `linux-perf`, Fedora's "
        "`perf`), or run `perf script --no-demangle --no-inline` where the profile was recorded and give its output");
  }
  ProfileText text(sink, ProfileText::Kind::perf_script);
  // `--force` reads a file that another user recorded, as in a container. The variable keeps perf off the network.
  const ProcessResult result = stream_process({*perf, "script", "--input=" + absolute_path(path), "--force",
                                               "--no-demangle", "--no-inline", "--fields=event,period,ip,sym,dso"},
                                              {"DEBUGINFOD_URLS="}, [&](std::string_view piece) { text.feed(piece); });
  if (!result.succeeded()) fail("`perf script` {}", result.describe_failure());
  if (!trim(result.errors).empty()) log_debug("perf: {}", trim(result.errors));
  text.finish();
}

void read_opened_profile(FILE* stream, const std::string& path, const SampleSink& sink) {
  std::string buffer(256 * 1024, '\0');
  const auto next_piece = [&] {
    if (std::feof(stream) != 0) return std::string_view();
    const size_t count = std::fread(buffer.data(), 1, buffer.size(), stream);
    if (std::ferror(stream) != 0) fail_errno("cannot read it");
    return std::string_view(buffer).substr(0, count);
  };
  std::string_view piece = next_piece();
  if (has_perf_magic(piece)) {
    if (stream == stdin || !(is_file(path) || is_folder(path)))
      fail("perf.data cannot come from a pipe; name the file");
    return read_perf_data(path, sink);
  }
  ProfileText text(sink);
  for (; !piece.empty(); piece = next_piece()) text.feed(piece);
  text.finish();
}

}  // namespace

void read_profile(const std::string& path, const SampleSink& sink) {
  if (path == "-") return with_context("the standard input", [&] { read_opened_profile(stdin, path, sink); });
  // `perf record --threads` writes a folder.
  const std::string first_file = is_file(path + "/data") ? path + "/data" : path;
  const std::unique_ptr<FILE, int (*)(FILE*)> stream(std::fopen(first_file.c_str(), "rbe"), std::fclose);
  if (!stream) fail_errno("cannot open `" + path + "`");
  with_context(path, [&] { read_opened_profile(stream.get(), path, sink); });
}

}  // namespace truewheel
