#include "bundler/audit/elf_files.h"

#include <algorithm>

#include "base/errors/error.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/contents/member_places.h"
#include "bundler/policy/special_libraries.h"
#include "formats/elf/layout.h"
#include "formats/elf/path_tokens.h"

namespace truewheel {
namespace {

/// One copy in site-packages and one outside, as a repair makes them. Under one name, a process loads only the first.
bool is_bundled_on_both_sides(const std::vector<std::string>& copies) {
  return copies.size() == 2 && base_name(copies[0]) == base_name(copies[1]) &&
         is_in_site(copies[0]) != is_in_site(copies[1]);
}

/// Equal for copies of one library, and empty when that cannot be told. A SONAME proves nothing, since a library's
/// releases share it. Nor does a build ID alone, since a linker can be told to give every file the same one.
std::string identity_of_build(const Binary& binary) {
  const ElfFile& elf = *binary.elf;
  return elf.build_id.empty() ? binary.sha256 : fmt::format("{} {}", elf.build_id, elf.symbol_count);
}

}  // namespace

void audit_elf_files(const Resolution& resolution, const Target& target, Findings& findings) {
  for (const Binary* binary : resolution.binaries) {
    const ElfFile& elf = *binary->elf;
    const std::string& label = binary->label();
    const std::vector<std::string> defects = layout_defects(elf);
    for (const std::string& defect : defects)
      findings.add(FindingCode::elf_damaged, label, fmt::format("`{}`: {}", label, defect));
    if (defects.empty() && largest_page_size(elf) < target.architecture->page_size) {
      findings.add(
          FindingCode::page_alignment, label,
          fmt::format("`{}` is aligned for pages of {} bytes; some {} kernels use {} KiB pages", label,
                      largest_page_size(elf), target.architecture->name, target.architecture->page_size / 1024));
    }
    if (wants_executable_stack(elf) && !elf.is_program() && !elf.dynamic.empty()) {
      findings.add(FindingCode::executable_stack, label, fmt::format("`{}` asks for an executable stack", label));
    }
    if (is_nvidia_driver(label) || is_nvidia_driver(elf.soname.value_or(""))) {
      findings.add(FindingCode::driver_bundled, label, fmt::format("`{}` is part of NVIDIA's driver", label));
    } else if (is_graphics_driver(label)) {
      findings.add(
          FindingCode::driver_bundled, label,
          fmt::format("`{}` is the front of a graphics driver, and will not work with the user's other half", label));
    }
  }
}

void audit_search_paths(const Resolution& resolution, const Manifest& manifest, Findings& findings) {
  for (const Binary* binary : resolution.binaries) {
    std::vector<std::string> entries = binary->search_path.entries;
    std::erase_if(entries,
                  [&](const std::string& entry) { return starts_at_origin(entry) || manifest.is_fixed_folder(entry); });
    std::ranges::replace(entries, std::string(), std::string("."));
    std::ranges::copy_if(binary->elf->needed, std::back_inserter(entries), [](const std::string& name) {
      return has_text(name, "/") && !starts_at_origin(portable_spelling(name, Libc::glibc));
    });
    if (entries.empty()) continue;
    findings.add(FindingCode::build_path, binary->member,
                 fmt::format("`{}` looks for libraries in {}", binary->member, join_quoted(entries)));
  }
}

void audit_duplicates(const Resolution& resolution, const Manifest& manifest, Findings& findings) {
  std::set<std::string> aliases;
  for (const LibraryRule& library : manifest.libraries) aliases.insert(library.aliases.begin(), library.aliases.end());
  std::map<std::string, std::vector<std::string>> copies;
  for (const Binary* binary : resolution.binaries) {
    const ElfFile& elf = *binary->elf;
    if (!elf.soname || binary->is_extension_module() || aliases.contains(base_name(binary->member))) continue;
    const std::string identity = identity_of_build(*binary);
    if (!identity.empty()) copies[identity].push_back(binary->member);
  }
  for (auto& [identity, members] : copies) {
    std::erase_if(members, is_hwcaps_build);
    if (members.size() > 1 && !is_bundled_on_both_sides(members)) {
      findings.add(FindingCode::duplicate_library, members[0], join_quoted(members) + " are copies of one library");
    }
  }
}

}  // namespace truewheel
