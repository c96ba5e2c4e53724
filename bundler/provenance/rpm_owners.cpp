// The owners of files that came from RPM packages, whether rpm installed them or `truewheel sysroot` unpacked them.
#include <algorithm>
#include <span>

#include "base/errors/error.h"
#include "base/log/log.h"
#include "base/system/environment.h"
#include "base/system/file.h"
#include "base/system/parallel.h"
#include "base/system/process.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/provenance/databases.h"
#include "bundler/provenance/rpm_record.h"

namespace truewheel {
namespace {

/// Leaves the licence files that are there, as paths of this machine. Images are often installed without them.
void locate_licence_files(RpmRecord& record, const Sysroot& root) {
  std::vector<std::string> files;
  for (const std::string& path : record.licence_files) {
    try {
      const std::string file = path.starts_with('/') ? root.resolve_inside(path) : "";
      if (is_file(file)) add_unique(files, file);
    } catch (const Error& error) {
      log_debug("{}", error.what());  // A package that is left without a text gets a warning.
    }
  }
  record.licence_files = files;
}

/// `redhat` for "Red Hat, Inc.".
std::string vendor_in_purl(const std::string& vendor) {
  std::string word = lowercase(vendor.substr(0, vendor.find_first_of(",<(")));
  std::erase_if(word, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return word;
}

Package rpm_package(const Sysroot& root, const RpmRecord& owner, std::span<const RpmRecord> siblings) {
  Package package{owner.name, owner.version, "", owner.licence, owner.licence_files};
  package.purl = system_package_url(root, "rpm", package, {{"arch", owner.architecture}, {"epoch", owner.epoch}},
                                    vendor_in_purl(owner.vendor));
  if (!owner.epoch.empty()) package.version.insert(0, owner.epoch + ":");  // A purl has it apart from the version.
  const RpmRecord* lender = owner.licence_files.empty() ? licence_lender(owner, siblings) : nullptr;
  if (lender != nullptr) package.licence_files = lender->licence_files;
  return package;
}

/// The database is SQLite or Berkeley DB, so rpm itself reads it.
class RpmDatabase {
 public:
  explicit RpmDatabase(const Sysroot& root) : root_(root) {
    for (const char* path : {"/var/lib/rpm", "/usr/lib/sysimage/rpm"}) {
      if (const std::string folder = root.resolve_inside(path); !list_folder(folder).empty()) folder_ = folder;
    }
  }

  bool is_readable() const { return !folder_.empty() && find_program("rpm"); }

  /// The packages that rpm's `selection` names, without their `files`.
  std::vector<RpmRecord> packages(const std::vector<std::string>& selection) const {
    const std::string format = R"(:%{NAME}\t%|EPOCH?{%{EPOCH}}|\t%{VERSION}-%{RELEASE}\t%{ARCH}\t%{LICENSE}\t)"
                               R"(%|VENDOR?{%{VENDOR}}|\t%|SOURCERPM?{%{SOURCERPM}}|\n)"
                               R"([%{FILEFLAGS:fflags} %{FILENAMES}\n])";
    std::vector<RpmRecord> found;
    for (const std::string& line : query(format, selection)) {
      if (line.starts_with(':')) {
        std::vector<std::string> fields = split(line.substr(1), '\t');
        fields.resize(7);
        found.push_back({fields[0], fields[1], fields[2], fields[3], fields[4], fields[5], fields[6]});
        continue;
      }
      std::string_view path = line;
      const std::string_view flags = take_until(path, ' ');
      if (!found.empty() && (has_text(flags, "l") || looks_like_licence(std::string(path), has_text(flags, "d")))) {
        found.back().licence_files.emplace_back(path);
      }
    }
    for (RpmRecord& record : found) locate_licence_files(record, root_);
    return found;
  }

  /// The installed packages that were built from any of `sources`, by name.
  std::vector<RpmRecord> built_from(const std::set<std::string>& sources) const {
    if (sources.empty()) return {};
    std::vector<std::string> selection{"--"};
    for (const std::string& line : query(R"(%{SOURCERPM}\t%{NAME}-%{VERSION}-%{RELEASE}.%{ARCH}\n)", {"--all"})) {
      std::string_view label = line;
      if (sources.contains(std::string(take_until(label, '\t')))) selection.emplace_back(label);
    }
    std::ranges::sort(std::span(selection).subspan(1));
    return packages(selection);
  }

 private:
  std::vector<std::string> query(const std::string& format, const std::vector<std::string>& selection) const {
    std::vector<std::string> command{"rpm",        "--dbpath",      folder_,         "--query",
                                     "--nodigest", "--nosignature", "--queryformat", format};
    command.insert(command.end(), selection.begin(), selection.end());
    const ProcessResult reply = run_process(command);
    return reply.succeeded() ? split(reply.output, '\n') : std::vector<std::string>();
  }

  const Sysroot& root_;
  std::string folder_;
};

void read_sysroot_record(const Sysroot& root, const std::string& text, OwnerSearch& search) {
  std::vector<RpmRecord> packages = parse_sysroot_record(text);
  for (RpmRecord& package : packages) locate_licence_files(package, root);
  for (const RpmRecord& package : packages) {
    for (const std::string& path : package.files) {
      const std::string file = root.folder() + path;
      if (search.unowned.contains(file)) search.claim(file, rpm_package(root, package, packages));
    }
  }
}

}  // namespace

void find_sysroot_owners(OwnerSearch& search) {
  for (const std::string& folder : folders_above(search.unowned)) {
    const std::string path = join_path(folder, sysroot_record_path);
    try {
      if (const auto text = read_file_if_present(path)) read_sysroot_record(Sysroot(folder), *text, search);
    } catch (const Error& error) {
      log_warning("cannot read the sysroot's record `{}`: {}", path, error.what());
    }
  }
}

void find_rpm_owners(OwnerSearch& search, const Sysroot& root) {
  const ListedPaths paths = listed_paths(search, root);
  const std::vector<std::pair<std::string, std::string>> wanted(paths.begin(), paths.end());
  if (wanted.empty()) return;
  const RpmDatabase database(root);
  if (!database.is_readable()) return;
  std::vector<std::vector<RpmRecord>> owners(wanted.size());
  parallel_for(wanted.size(), [&](size_t i) { owners[i] = database.packages({"--file", wanted[i].first}); });

  std::set<std::string> sources_to_borrow_from;
  for (const std::vector<RpmRecord>& found : owners) {
    if (!found.empty() && found[0].licence_files.empty()) sources_to_borrow_from.insert(found[0].source_rpm);
  }
  const std::vector<RpmRecord> siblings = database.built_from(sources_to_borrow_from);
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (!owners[i].empty()) search.claim(wanted[i].second, rpm_package(root, owners[i][0], siblings));
  }
}

}  // namespace truewheel
