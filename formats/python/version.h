// Versions of Python distributions, and the specifiers that select them (PEP 440).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace truewheel {

/// `[epoch!]release[{a|b|rc}N][.postN][.devN][+local]`
struct Version {
  uint64_t epoch = 0;
  std::vector<uint64_t> release;
  std::optional<std::pair<std::string, uint64_t>> pre;
  std::optional<uint64_t> post;
  std::optional<uint64_t> dev;
  std::string local;  // In normal form.

  /// The normal form.
  std::string text() const;
};

/// Takes every spelling that PEP 440 allows; nothing for other text.
std::optional<Version> parse_version(std::string_view text);
/// A local version label in normal form ("ROCm-7_14" is "rocm.7.14"); nothing for text that is not one.
std::optional<std::string> parse_local_label(std::string_view text);
/// Negative, zero or positive.
int compare_versions(const Version& left, const Version& right);

/// Clauses such as `>=2.1,!=2.3.*`, all of which must hold. Pre-releases are versions like any other here, since
/// nightly indexes hold nothing else.
class Specifier {
 public:
  /// Empty text allows every version. Fails on a malformed clause.
  explicit Specifier(std::string_view text);

  bool allows(const Version& version) const;
  /// Whether a clause names one version, with `==` or `===`.
  bool pins() const;

 private:
  struct Clause {
    std::string comparison;
    std::string text;
    Version version;
    bool wildcard = false;

    bool allows(const Version& candidate) const;
  };

  std::vector<Clause> clauses_;
};

/// Whether the text makes a `Specifier`.
bool is_specifier(std::string_view text);
/// Whether uv reads the text in a wheel's metadata. It corrects some mistakes that are common on PyPI, such as
/// `>=3.6.*`, and wants a version after `===` too.
bool uv_reads_specifier(std::string_view text);

}  // namespace truewheel
