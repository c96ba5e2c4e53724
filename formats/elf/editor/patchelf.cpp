#include "formats/elf/editor/patchelf.h"

#include "base/log/log.h"
#include "base/system/environment.h"
#include "base/system/process.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/elf/editor/touch_ups.h"

namespace truewheel {
namespace {

/// Never one from `PATH`: a version number does not say whether a patchelf damages files.
std::string private_patchelf() {
  const std::string folder = folder_of(executable_path());
  const std::vector<std::string> places{folder_of(folder) + "/libexec/truewheel/patchelf",
                                        folder + "/truewheel-patchelf"};
  const auto found = std::ranges::find_if(places, is_file);
  if (found == places.end()) {
    fail("truewheel's own patchelf is missing; install truewheel again. Looked for {}", join_quoted(places));
  }
  return *found;
}

std::vector<std::string> patchelf_options(const ElfEdit& edit, ScratchFolder& scratch) {
  // For some options, patchelf takes a value that starts with `@` as the name of a file that holds the value.
  const auto literal = [&](const std::string& value) {
    if (!value.starts_with('@')) return value;
    const std::string file = scratch.new_path();
    write_file(file, value);
    return "@" + file;
  };
  std::vector<std::string> options;
  if (edit.soname) options.insert(options.end(), {"--set-soname", literal(*edit.soname)});
  for (const auto& [from, to] : edit.replace_needed) options.insert(options.end(), {"--replace-needed", from, to});
  for (const std::string& name : edit.remove_needed) options.insert(options.end(), {"--remove-needed", literal(name)});
  for (const std::string& name : edit.add_needed) options.insert(options.end(), {"--add-needed", literal(name)});
  if (edit.clear_executable_stack) options.emplace_back("--clear-execstack");
  if (edit.search_path && edit.search_path->empty()) options.emplace_back("--remove-rpath");
  if (!edit.search_path || edit.search_path->empty()) return options;
  options.insert(options.end(), {"--set-rpath", join(*edit.search_path, ":")});
  if (!edit.as_runpath) options.emplace_back("--force-rpath");
  return options;
}

}  // namespace

std::shared_ptr<const ByteSource> edit_with_patchelf(ElfImage image, const std::string& path, const ElfEdit& edit,
                                                     ScratchFolder& scratch, Budget& memory) {
  const ElfFile& elf = image.elf;
  if (elf.section_count == 0) fail("it has no section headers, which patchelf needs");
  const auto run = [&](const std::string& input, const std::vector<std::string>& options) {
    std::vector<std::string> command{private_patchelf(), "--page-size",
                                     std::to_string(architecture_of(elf.identity)->page_size)};
    command.insert(command.end(), options.begin(), options.end());
    std::string output = scratch.new_path();
    command.insert(command.end(), {"--output", output, input});
    log_debug("{}", join(command, " "));
    ProcessResult result;
    // Without huge pages, most of its time goes to page faults.
    memory.spend(2 * elf.size, [&] { result = run_process(command, {"GLIBC_TUNABLES=glibc.malloc.hugetlb=1"}); });
    if (!result.succeeded()) {
      remove_tree(output);
      fail("patchelf {}", result.describe_failure());
    }
    return output;
  };

  const bool keeps_both_tags = elf.rpath && elf.runpath && edit.search_path && !edit.search_path->empty();
  const std::string input = keeps_both_tags ? run(path, {"--remove-rpath"}) : path;
  const std::string output = run(input, patchelf_options(edit, scratch));
  if (keeps_both_tags) remove_tree(input);
  return with_context("the file from patchelf", [&] {
    auto edited = std::make_shared<const File>(File::open(output, File::Access::read_write));
    remove_tree(output);  // The open file lasts as long as it is needed.
    touch_up(image, *edited, edit);
    return edited;
  });
}

}  // namespace truewheel
