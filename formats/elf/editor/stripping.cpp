#include "formats/elf/editor/stripping.h"

#include <elf.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>

#include "base/log/log.h"
#include "base/system/environment.h"
#include "base/system/process.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/deflate/crc32.h"
#include "formats/elf/debug_info.h"
#include "formats/elf/elf_tables.h"

namespace truewheel {
namespace {

struct BinaryUtility {
  const char* name;
  const char* variable;
  const char* flag;  // Which of ours needs it.
};

constexpr BinaryUtility strip_utility{"strip", "STRIP", "--strip"};
constexpr BinaryUtility objcopy_utility{"objcopy", "OBJCOPY", "--debug-dir"};

/// GNU's programs read only the architecture that they were built for, and LLVM's read all.
std::string program_for(const BinaryUtility& utility, const ElfIdentity& identity) {
  if (const auto chosen = environment_variable(utility.variable)) return *chosen;
  const Architecture& architecture = *architecture_of(identity);
  const bool is_native =
      &architecture == &host_architecture() || (architecture.name == "i686" && host_architecture().name == "x86_64");
  const std::string triplet = replace_all(architecture.multiarch, "i386", "i686");
  std::vector<std::string> names{fmt::format("{}-{}", triplet, utility.name), fmt::format("llvm-{}", utility.name)};
  if (is_native) names.insert(names.begin(), utility.name);
  for (const std::string& name : names) {
    if (find_program(name)) return name;
  }
  fail("`{}` needs one of {} on PATH, or a program named in `{}`. Install the package `{}` or `llvm`", utility.flag,
       join_quoted(names), utility.variable, is_native ? "binutils" : "binutils-" + replace_all(triplet, "_", "-"));
}

void run_utility(const std::vector<std::string>& command) {
  log_debug("{}", join(command, " "));
  ProcessResult result = run_process(command);
  if (result.status > 128) {  // A signal. LLVM's programs then print pages of stack trace.
    constexpr size_t lines_kept = 3;
    std::vector<std::string> lines = split(trim(result.errors), '\n');
    if (lines.size() > lines_kept) {
      const size_t cut = lines.size() - lines_kept;
      lines.resize(lines_kept);
      result.errors = fmt::format("{}\n(and {})", join(lines, "\n"), counted(cut, "more line", "more lines"));
    }
  }
  if (!result.succeeded()) fail("`{}` {}", command[0], result.describe_failure());
}

/// LLVM's `--strip-all` also removes every other section that is not loaded, such as a debug link.
const char* strip_all_option(const std::string& objcopy) {
  const std::string path = find_program(objcopy).value_or(objcopy);
  return has_text(base_name(real_path(path).value_or(path)), "llvm") ? "--strip-all-gnu" : "--strip-all";
}

void require_whole_debug_file(ElfImage original, const std::string& path, const DebugSplit& split) {
  const File file = File::open(path);
  const DebugInfo had = read_debug_info(original);
  const DebugInfo has = read_debug_info({file, read_elf(file)});
  if (has.build_id != split.build_id) fail("it lacks the build ID");
  if (had.has_symbols && !has.has_symbols) fail("it lacks the symbol table");
  if (had.has_dwarf && !has.has_dwarf) fail("it lacks the DWARF");
  if (describe_different_builds(original, {file, read_elf(file)})) fail("it does not describe the binary");
}

DebugLink link_to_debug_file(const std::string& path) {
  const File file = File::open(path);
  return {base_name(path), update_crc32(0, file, {0, file.size()})};
}

}  // namespace

StrippedFiles strip_symbols(ElfImage image, const std::string& path, ScratchFolder& scratch) {
  const std::string output = scratch.new_path();
  run_utility({program_for(strip_utility, image.elf.identity), "-s", "-o", output, path});
  return {.binary = output};
}

StrippedFiles split_debug_file(ElfImage image, const std::string& path, const DebugSplit& split,
                               ScratchFolder& scratch) {
  const std::string objcopy = program_for(objcopy_utility, image.elf.identity);
  // The link takes its name from the file, so that gets a folder to itself.
  const std::string folder = scratch.new_path();
  make_folders(folder);
  StrippedFiles files{scratch.new_path(), join_path(folder, base_name(debug_file_name(split.build_id)))};

  std::vector<std::string> keep{objcopy, "--only-keep-debug", path, files.debug_file};
  std::vector<std::string> strip{objcopy, strip_all_option(objcopy), path, files.binary};
  if (!read_debug_info(image).link) strip.insert(strip.begin() + 1, "--add-gnu-debuglink=" + files.debug_file);
  if (split.adds_build_id) {
    const std::string note = scratch.new_path();
    write_file(note, build_id_note(split.build_id, image.elf.identity));
    for (auto* command : {&keep, &strip}) {
      command->insert(command->begin() + 1, {"--add-section", ".note.gnu.build-id=" + note});
    }
  }
  run_utility(keep);
  with_context(fmt::format("the debug file from `{}` is unsound", objcopy),
               [&] { require_whole_debug_file(image, files.debug_file, split); });
  run_utility(strip);
  return files;
}

void renumber_dynamic_symbols(ElfImage original, const std::string& path) {
  const File stripped = File::open(path);
  const std::vector<Section> before = read_sections(original.bytes, original.elf);
  const std::vector<Section> after = read_sections(stripped, read_elf(stripped));
  const auto old_table = std::ranges::find(before, SHT_DYNSYM, &Section::type);
  const auto table = std::ranges::find(after, SHT_DYNSYM, &Section::type);
  if (old_table == before.end() || table == after.end() || old_table->size != table->size) return;
  require_table_size(table->size, "the dynamic symbol table");

  std::map<uint64_t, uint64_t> new_numbers;
  for (size_t i = 1; i < before.size(); ++i) {
    const auto same = std::ranges::find_if(after, [&](const Section& section) {
      return section.address == before[i].address && section.name == before[i].name;
    });
    if (same != after.end()) new_numbers[i] = static_cast<uint64_t>(same - after.begin());
  }
  const ElfIdentity& identity = original.elf.identity;
  const std::string old_symbols = original.bytes.read(old_table->offset, table->size);
  const std::string copied = stripped.read(table->offset, table->size);
  std::string symbols = copied;
  for (uint64_t at = identity.is_64 ? 6 : 14; at + 2 <= symbols.size(); at += symbol_size(identity)) {  // st_shndx
    const auto number =
        new_numbers.find(ElfReader(std::string_view(old_symbols).substr(at), "a symbol", identity).u16());
    if (number != new_numbers.end()) symbols.replace(at, 2, integer_bytes(number->second, 2, identity));
  }
  if (symbols == copied) return;
  chmod(path.c_str(), S_IRUSR | S_IWUSR);  // It may have the mode of a read-only original.
  File::open(path, File::Access::read_write).write_at(table->offset, symbols);
}

void require_way_to_debug_file(ElfImage original, ElfImage edited, const DebugSplit& split,
                               const std::string& debug_file) {
  const std::optional<DebugLink> own_link = read_debug_info(original).link;
  const DebugInfo info = read_debug_info(edited);
  if (info.has_dwarf) fail("the stripped file still has its DWARF");
  if (info.build_id != split.build_id) fail("the stripped file lacks its build ID");
  if (info.link != (own_link ? *own_link : link_to_debug_file(debug_file))) {
    fail("the stripped file's debug link does not lead to its debug file");
  }
}

}  // namespace truewheel
