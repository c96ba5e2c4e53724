// What the loader model reads besides ELF files: ld.so.cache, and the tokens in a search path entry. And the
// log of the real loader.
// Respelling an entry a second time must change nothing.
#include "formats/elf/ld_cache.h"
#include "formats/elf/path_tokens.h"
#include "runtime/watch/loader_log.h"
#include "tests/fuzz/fuzz.h"

namespace truewheel {

void fuzz(std::string_view input) {
  for (const bool big_endian : {false, true}) {
    const std::optional<LdCache> cache = unless_refused([&] { return parse_ld_cache(input, big_endian); });
    require(!cache || cache->size() <= input.size() / 24, "each entry has bytes of its own");
  }
  for (const ProgramRequests& requests : parse_loader_log(input)) {
    require(!requests.empty(), "a program is known only by its requests");
  }
  for (const Libc libc : {Libc::glibc, Libc::musl}) {
    const std::string spelt = portable_spelling(input, libc);
    require(portable_spelling(spelt, libc) == spelt, "a portable spelling stays as it is");
    has_unportable_token(spelt, libc);
  }
}

}  // namespace truewheel
