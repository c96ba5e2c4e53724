// An editor may move the loader's own tables, so those are compared through whatever points at them.
// Everything else must keep its bytes, its address and its rights.
#include "formats/elf/verifier.h"

#include <elf.h>

#include "formats/elf/verifier/comparison.h"

namespace truewheel::verifier {
namespace {

/// The list of changes spares reading the rest, so it is tried on what every edit writes: the headers, the dynamic
/// table and the end of the file.
void check_list_of_changes(Comparison& files) {
  const ElfFile& was = files.before.elf;
  const ElfFile& is = files.after.elf;
  const std::string defect = "it differs in a place that the editor did not report";
  files.expect(files.changes.covers({was.size, is.size}), defect);

  std::vector<Range> written{{0, EI_NIDENT + header_size<FileHeader>(is.identity)}, program_header_offsets(is)};
  if (!files.after.sections.empty()) written.push_back(section_header_offsets(is));
  if (const Segment* dynamic = is.segment(PT_DYNAMIC)) {
    written.push_back(range_at(dynamic->offset, is.dynamic.size() * 2 * word_size(is.identity)));
  }
  for (const Range& range : written) {
    for (const Range& part : files.changes.outside({range.begin, std::min({range.end, was.size, is.size})})) {
      files.expect(files.before.bytes.read(part.begin, part.size()) == files.after.bytes.read(part.begin, part.size()),
                   defect);
    }
  }
}

}  // namespace
}  // namespace truewheel::verifier

namespace truewheel {

std::vector<std::string> verify_edit(ElfImage before, ElfImage after, const ElfEdit& edit,
                                     const std::vector<Range>& changes) {
  if (!after.elf.loadable) return {"it is no longer a file that can be loaded"};
  verifier::Comparison files(before, after, edit, changes);
  verifier::check_list_of_changes(files);
  verifier::compare_headers(files);
  verifier::compare_tables(files);
  verifier::compare_memory(files);
  verifier::compare_sections(files);
  return std::move(files.defects);
}

}  // namespace truewheel
