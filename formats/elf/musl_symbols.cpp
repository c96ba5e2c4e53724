// The facts are from musl's WHATSNEW file and headers.
#include "formats/elf/musl_symbols.h"

#include <map>

#include "base/text/text.h"

namespace truewheel {

std::optional<std::string_view> first_musl_with(const std::string& symbol) {
  static const std::map<std::string_view, std::string_view> added{
      {"_Fork", "1.2.2"},        {"gettid", "1.2.2"},       {"reallocarray", "1.2.2"},
      {"tcgetwinsize", "1.2.2"}, {"tcsetwinsize", "1.2.2"}, {"pthread_getname_np", "1.2.3"},
      {"qsort_r", "1.2.3"},      {"preadv2", "1.2.5"},      {"pwritev2", "1.2.5"},
      {"statx", "1.2.5"}};
  // On 32-bit machines, the headers rename every function that takes a `time_t`.
  if (symbol.starts_with("__") && (symbol.ends_with("time64") || symbol.ends_with("time64_r"))) return "1.2.0";
  const auto found = added.find(symbol);
  return found == added.end() ? std::nullopt : std::optional(found->second);
}

bool is_glibc_only(const std::string& symbol) {
  return symbol.starts_with("__") && any_glob_matches({"__cxa_thread_atexit_impl", "__*_chk", "__isoc23_*",
                                                       "__libc_single_threaded", "__register_atfork"},
                                                      symbol);
}

}  // namespace truewheel
