#include "repair/wheel/scan.h"

#include <numeric>

#include "base/bytes/digest.h"
#include "base/log/log.h"
#include "base/system/input_watch.h"
#include "base/system/parallel.h"
#include "formats/elf/library_names.h"
#include "formats/gpu/fatbin_headers.h"
#include "formats/gpu/gpu_reader.h"
#include "formats/python/installed_path.h"
#include "formats/zip/member_reader.h"
#include "repair/wheel/member_parts.h"

namespace truewheel {
namespace {

struct Inspection {
  Member member;
  std::optional<DamagedMember> damage;
  std::optional<Unpacked> unpacked;
};

bool starts_as_elf(const Wheel& wheel, const ZipEntry& entry) {
  constexpr uint64_t magic_size = 4;
  return entry.size >= magic_size && has_elf_magic(MemberReader(*wheel.archive().file, entry).read(0, magic_size));
}

std::string shebang_of(const ZipEntry& entry, std::string_view first_bytes) {
  constexpr size_t longest = 256;  // The kernel reads no more.
  if (!first_bytes.starts_with("#!") || !is_script(installed_path(entry.name))) return "";
  const std::string_view line = first_bytes.substr(2, longest);
  return std::string(line.substr(0, line.find('\n')));
}

/// A file with ELF's first four bytes and no ELF header after them is data, unless it is meant to be loaded or run.
bool is_named_as_binary(const ZipEntry& entry) {
  return is_named_as_library(entry.name) || (entry.mode & 0111) != 0 || is_script(installed_path(entry.name));
}

/// What is gathered from a member's bytes as they first pass.
struct Gathered {
  std::string shebang;
  std::optional<LibraryNameScanner> library_names;  // Set for an ELF file.
  bool is_gpu_code = false;
  FatbinHeaders fatbins;
};

void gather(Gathered& gathered, std::string_view piece, bool is_first, const ZipEntry& entry, Surveys surveys) {
  if (is_first) {
    if (has_elf_magic(piece)) gathered.library_names.emplace();
    gathered.shebang = shebang_of(entry, piece);
    gathered.is_gpu_code = is_loose_gpu_code(entry.name, piece);
  }
  if (gathered.library_names) gathered.library_names->feed(piece);
  if (surveys.gpu_code && (gathered.library_names || gathered.is_gpu_code)) gathered.fatbins.feed(piece);
}

void read_elf_facts(const ByteSource& content, MemberReader& reader, const ZipEntry& entry,
                    const LibraryNameScanner& library_names, Inspection& result) {
  try {
    const ElfFile& elf = *(result.member.elf = std::make_shared<ElfFile>(read_elf(content)));
    // Data usually precedes the dynamic table, but the names are wanted even where it does not.
    for (const Segment& segment : calls_dlopen(elf) ? elf.segments : std::vector<Segment>()) {
      if (segment.file_size > 0 && fits(segment.offset, segment.file_size, elf.size)) {
        reader.pass_to(segment.offset + segment.file_size);
      }
    }
    result.member.dlopen_names = library_names.names(elf);
  } catch (const Error& error) {
    reader.finish();  // A bad CRC is the better explanation.
    if (!is_named_as_binary(entry) && !read_elf_identity(reader)) return;
    result.damage = {entry.name, std::string("damaged ELF file: ") + error.what(), true};
  }
}

void survey(const ByteSource& content, MemberReader& reader, const ZipEntry& entry, const Gathered& gathered,
            Surveys surveys, Member& member) {
  if (surveys.gpu_code && (member.is_binary() || gathered.is_gpu_code)) {
    member.gpu = read_gpu_code(FatbinHeaders::Source(content, gathered.fatbins), member.name, member.elf.get());
  }
  if (surveys.instructions && member.is_binary()) member.instructions = read_instruction_use(content, *member.elf);
  if (surveys.parts && (member.elf || member.gpu)) {
    reader.finish();
    member.parts = member_parts(member, content, entry, reader.blocks());
  }
}

/// `keep_at`, when not empty, is where an ELF member is unpacked to in place of being hashed.
void read_content(const Wheel& wheel, const ZipEntry& entry, ScanDepth depth, Surveys surveys,
                  const std::string& keep_at, Progress* progress, Inspection& result) {
  std::optional<Hasher> hasher;
  std::optional<File> kept;
  Gathered gathered;
  if (!keep_at.empty() && starts_as_elf(wheel, entry)) kept.emplace(File::create(keep_at));
  if (!kept && depth == ScanDepth::everything) hasher.emplace();
  bool at_start = true;
  MemberReader reader(*wheel.archive().file, entry, [&](std::string_view piece) {
    gather(gathered, piece, std::exchange(at_start, false), entry, surveys);
    if (hasher) hasher->update(piece);
    if (kept) kept->append(piece);
    if (progress != nullptr) progress->advance(piece.size());
  });
  if (depth == ScanDepth::everything) reader.finish();
  if (at_start && entry.size > 0) reader.read(0, 1);
  result.member.shebang = gathered.shebang;
  if (hasher) result.member.sha256 = hasher->finish();

  const ByteSource& content = kept ? static_cast<const ByteSource&>(*kept) : reader;
  if (gathered.library_names) read_elf_facts(content, reader, entry, *gathered.library_names, result);
  if (kept) result.unpacked = {keep_at, reader.blocks(), result.member.elf};
  if (!result.damage) survey(content, reader, entry, gathered, surveys, result.member);
}

bool is_read_at(ScanDepth depth, const ZipEntry& entry) {
  if (depth == ScanDepth::names || depth == ScanDepth::everything) return depth == ScanDepth::everything;
  if (is_named_as_source(entry)) return false;
  return depth == ScanDepth::binaries || entry.size < large_member_size;
}

Inspection inspect_member(const Wheel& wheel, const ZipEntry& entry, ScanDepth depth, Surveys surveys,
                          const std::string& keep_at, Progress* progress) {
  Inspection result{.member = {.name = entry.name,
                               .size = entry.size,
                               .packed_size = entry.compressed_size,
                               .crc = entry.crc,
                               .mode = entry.mode,
                               .is_link = entry.is_link,
                               .mode_has_type = entry.mode_has_type}};
  try {
    if (is_read_at(depth, entry)) read_content(wheel, entry, depth, surveys, keep_at, progress, result);
  } catch (const Error& error) {
    result.damage = {entry.name, error.what(), false};
  }
  // The cause may lie in the scratch folder, and keeping the member was only to save time.
  if (result.damage && !keep_at.empty()) {
    remove_tree(keep_at);
    return inspect_member(wheel, entry, depth, surveys, "", nullptr);
  }
  return result;
}

void read_metadata(const Wheel& wheel, WheelContents& contents) {
  const auto if_present = [&](const char* file) {
    return wheel.find(wheel.dist_info() + file) != nullptr ? std::optional(wheel.read(wheel.dist_info() + file))
                                                           : std::nullopt;
  };
  contents.name = wheel.name();
  contents.dist_info = wheel.dist_info();
  contents.metadata = wheel.read(wheel.dist_info() + "/METADATA");
  contents.wheel_info = wheel.read(wheel.dist_info() + "/WHEEL");
  contents.declarations = if_present(declarations_file);
  contents.sbom = if_present(sbom_file);
}

ArchiveFacts archive_facts(const Wheel& wheel) {
  ArchiveFacts facts{.size = wheel.archive().file->size()};
  for (const ZipEntry& entry : wheel.entries()) {
    if (entry.is_folder()) facts.folders.push_back(entry.name);
  }
  for (const ZipDefect& defect : wheel.archive().defects) {
    (defect.only_for_pypi ? facts.pypi_defects : facts.defects).push_back(defect.message);
  }
  return facts;
}

}  // namespace

void Scan::require_intact() const {
  Problems problems;
  for (const DamagedMember& each : contents.archive.damaged) {
    if (!each.in_elf) problems.add("`{}`: {}", each.member, each.cause);
  }
  problems.raise_if_any();
}

Scan scan_wheel(const Wheel& wheel, ScanDepth depth, Surveys surveys, ScratchFolder* scratch) {
  surveys.gpu_code = surveys.gpu_code || surveys.parts || depth == ScanDepth::everything;
  Scan scan{.depth = depth, .contents = {.surveys = surveys}};
  read_metadata(wheel, scan.contents);
  scan.contents.archive = archive_facts(wheel);
  const std::vector<ZipEntry>& entries = wheel.entries();
  std::vector<size_t> order(entries.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return entries[i].size; });

  std::vector<std::string> keep_at(entries.size());
  uint64_t room = scratch == nullptr ? 0 : std::min(most_kept, free_space(scratch->path()) / 4);
  uint64_t total = 0;
  for (const size_t i : order) {
    total += entries[i].size;
    if (entries[i].size < least_worth_keeping || entries[i].size > room) continue;
    room -= entries[i].size;
    keep_at[i] = scratch->new_path();
  }

  Progress progress("Reading", total);
  std::vector<Inspection> results(entries.size());
  parallel_for(order.size(), [&](size_t n) {
    const size_t i = order[n];
    if (!entries[i].is_folder()) results[i] = inspect_member(wheel, entries[i], depth, surveys, keep_at[i], &progress);
  });
  require_unchanged(wheel.path());
  for (Inspection& result : results) {
    if (result.damage) scan.contents.archive.damaged.push_back(*result.damage);
    if (result.unpacked) scan.unpacked.emplace(result.member.name, std::move(*result.unpacked));
    if (!result.member.name.empty()) scan.contents.members.push_back(std::move(result.member));
  }
  return scan;
}

bool is_named_as_source(const ZipEntry& entry) {
  return entry.name.ends_with(".py") || entry.name.ends_with(".h");
}

MemberAccess member_access(const Wheel& wheel) {
  const auto digest = [&wheel](const std::string& member, const std::string& algorithm) {
    Hasher hasher(algorithm);
    const ZipEntry& entry = wheel.entry(member);
    stream_member(wheel.archive(), entry, [&](std::string_view piece) { hasher.update(piece); });
    return hasher.finish();
  };
  return {[&wheel](const std::string& member) { return wheel.read(member); }, digest};
}

Unpacked unpack_member(const Wheel& wheel, const ZipEntry& entry, ScratchFolder& scratch) {
  File file = File::create(scratch.new_path());
  MemberReader reader(*wheel.archive().file, entry, [&](std::string_view piece) { file.append(piece); });
  reader.finish();
  file.close();
  return {file.path(), reader.blocks()};
}

}  // namespace truewheel
