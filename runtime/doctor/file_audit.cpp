#include "runtime/doctor/file_audit.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/bytes/digest.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/elf/library_names.h"

namespace truewheel {
namespace {

struct Claim {
  const Installed* by;
  const RecordRow* row;
};

using Claims = std::vector<Claim>;

/// The claims on each file about whose content they disagree, libraries first.
std::vector<Claims> contested_files(const std::vector<Installed>& all) {
  std::unordered_map<std::string_view, Claims> by_path;
  for (const Installed& installed : all) {
    for (const RecordRow& row : installed.record) {
      if (!row.hash.empty() && !row.path.ends_with(".pyc")) by_path[row.path].push_back({&installed, &row});
    }
  }
  std::vector<Claims> contested;
  for (const auto& [path, claims] : by_path) {
    if (claims.size() == 1) continue;
    std::map<std::string, Claims> by_site;
    for (const Claim& claim : claims) by_site[claim.by->distribution.site].push_back(claim);
    for (const auto& [site, rivals] : by_site) {
      const Claim& first = rivals.front();
      const auto differs = [&](const Claim& other) {
        return other.by != first.by && other.row->hash != first.row->hash;
      };
      if (std::ranges::any_of(rivals, differs)) contested.push_back(rivals);
    }
  }
  std::ranges::sort(contested, {}, [](const Claims& claims) {
    const std::string& path = claims.front().row->path;
    return std::tuple(!is_named_as_library(path), path, claims.front().by);
  });
  return contested;
}

bool has_recorded_hash(const File& file, const std::string& hash) {
  const std::string algorithm = hash.substr(0, hash.find('='));
  return hash == algorithm + "=" + to_base64_url(digest_of(file, algorithm));
}

std::string whose_is_on_disk(Claims claims) {
  const std::string path = claims.front().by->path_of(claims.front().row->path);
  if (!is_file(path)) return "it is gone from the disk";
  try {
    const File file = File::open(path);
    std::erase_if(claims, [&](const Claim& claim) {
      return parse_unsigned(claim.row->size).value_or(file.size()) != file.size();
    });
    if (claims.size() > 1) {
      std::erase_if(claims, [&](const Claim& claim) { return !has_recorded_hash(file, claim.row->hash); });
    }
  } catch (const Error& error) {
    return error.what();
  }
  return claims.empty() ? "the one on disk is from none of them" : "the one on disk is from " + claims[0].by->label();
}

void audit_conflict(const Claims& claims, Findings& findings) {
  std::vector<std::string> labels;
  for (const Claim& claim : claims) labels.push_back(claim.by->label());
  const std::string& path = claims.front().row->path;
  findings.add(FindingCode::file_conflict, path,
               fmt::format("{} each install their own `{}`; {}", join(labels, " and "), path, whose_is_on_disk(claims)),
               labels);
}

/// `pip install --target` moves the files of other schemes into the target, and leaves RECORD as it was.
bool is_moved_into_site(const Installed& installed, std::string_view recorded) {
  if (!recorded.starts_with("../")) return false;
  while (recorded.starts_with("../")) recorded.remove_prefix(3);
  return is_file(join_path(installed.distribution.site, recorded));
}

void audit_against_record(const Installed& installed, const InstalledBinary& binary, bool is_contested,
                          Findings& findings) {
  const std::string& path = binary.row.path;
  const std::optional<uint64_t> recorded_size = parse_unsigned(binary.row.size);
  if (!binary.size) {
    if (is_moved_into_site(installed, path)) return;
    findings.add(FindingCode::file_missing, path, fmt::format("`{}` is in RECORD, but not on disk", path));
  } else if (recorded_size && recorded_size != binary.size && binary.damage.empty() && !is_contested) {
    const std::string sizes = fmt::format("`{}` has {} bytes, and RECORD says {}", path, *binary.size, *recorded_size);
    if (binary.elf) {
      findings.add(FindingCode::file_changed, path, sizes);
    } else {
      findings.add(FindingCode::elf_damaged, path, sizes + "; it is not an ELF file");
    }
  }
}

}  // namespace

void audit_files(const std::vector<Installed>& installed, const InstalledSet& audited, Diagnosis& diagnosis) {
  std::unordered_set<std::string_view> contested;
  for (const Claims& claims : contested_files(installed)) {
    contested.insert(claims.front().row->path);
    if (std::ranges::any_of(claims, [&](const Claim& claim) { return audited.contains(claim.by); })) {
      audit_conflict(claims, diagnosis[nullptr]);
    }
  }
  for (const Installed* each : audited) {
    if (!each->unread.empty()) {
      const std::string& name = each->distribution.name;
      const std::string message = fmt::format("`{}` {}", name, each->unread);
      diagnosis[nullptr].add(FindingCode::distribution_unread, "", message, {name}).cause = each->unread;
    }
    if (!each->keeps_record) continue;
    for (const InstalledBinary& binary : each->binaries) {
      audit_against_record(*each, binary, contested.contains(binary.row.path), diagnosis[each]);
    }
  }
}

}  // namespace truewheel
