#include "repair/apply/wheel_writer.h"

#include "base/text/posix_path.h"
#include "repair/apply/assembly.h"
#include "repair/apply/unchanged_guard.h"

namespace truewheel {

WheelWriter::WheelWriter(std::string folder, Compression compression, Patcher patcher, DebugFolder* debug_folder)
    : folder_(std::move(folder)), debug_folder_(debug_folder), maker_(scratch_, compression, patcher) {}

void WheelWriter::protect(const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    if (const std::optional<FileIdentity> identity = file_identity(input)) inputs_.emplace(*identity, input);
  }
}

PendingFile& WheelWriter::open_output(const Wheel& input, const std::string& file_name) {
  const std::string destination = join_path(folder_, file_name);
  if (std::ranges::find(outputs_, destination, &PendingFile::destination) != outputs_.end()) {
    fail("another of the wheels also becomes `{}`", destination);
  }
  if (is_folder(destination)) fail("`{}` is a folder", destination);
  protect({input.path()});
  make_folders(folder_);
  return outputs_.emplace_back(destination);
}

void WheelWriter::require_inputs_survive(PendingFile& output) const {
  const std::optional<FileIdentity> replaced = file_identity(output.destination());
  const auto input = replaced ? inputs_.find(*replaced) : inputs_.end();
  if (input == inputs_.end() || same_bytes(File::open(input->second), output.file())) return;
  fail("the output would replace the input `{}`; write it to another folder", input->second);
}

WheelContents WheelWriter::stage(const Wheel& wheel, const Plan& plan, const Scan& scan) {
  const std::string file_name = plan.output_name.file_name();
  Assembly assembly(wheel, plan, scan, maker_);
  PendingFile& output = open_output(wheel, file_name);
  try {
    assembly.write(output.file());
    const Wheel written = with_context("the written wheel cannot be installed",
                                       [&] { return Wheel(open_zip(output.path()), file_name); });
    require_only_planned_changes(wheel, plan, written);
    require_inputs_survive(output);
    WheelContents contents = assembly.contents_of(written);
    for (const MadeDebugFile& file : assembly.debug_files()) debug_folder_->add(file);
    output.seal();
    return contents;
  } catch (...) {
    outputs_.pop_back();
    throw;
  }
}

void WheelWriter::stage_copy(const Wheel& wheel) {
  PendingFile& output = open_output(wheel, base_name(wheel.path()));
  try {
    copy_bytes(*wheel.archive().file, output.file());
    require_inputs_survive(output);
    output.seal();
  } catch (...) {
    outputs_.pop_back();
    throw;
  }
}

std::vector<std::string> WheelWriter::commit(std::vector<PendingFile*> also) {
  std::vector<std::string> paths;
  std::vector<PendingFile*> files = std::move(also);
  for (PendingFile& output : outputs_) {
    paths.push_back(output.destination());
    files.push_back(&output);
  }
  PendingFile::commit_together(files);
  outputs_.clear();
  return paths;
}

}  // namespace truewheel
