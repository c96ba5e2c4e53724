#include "repair/apply/wheel_writer.h"

#include "base/text/posix_path.h"
#include "repair/apply/assembly.h"
#include "repair/apply/unchanged_guard.h"

namespace truewheel {

WheelWriter::WheelWriter(std::string folder, std::optional<int> compression_level)
    : folder_(std::move(folder)), maker_(scratch_, compression_level) {}

void WheelWriter::protect(const std::vector<std::string>& inputs) {
  inputs_.insert(inputs_.end(), inputs.begin(), inputs.end());
}

PendingFile& WheelWriter::open_output(const Wheel& input, const std::string& file_name) {
  const std::string destination = join_path(folder_, file_name);
  if (std::ranges::find(outputs_, destination, &PendingFile::destination) != outputs_.end()) {
    fail("another of the wheels also becomes `{}`", destination);
  }
  if (is_folder(destination)) fail("`{}` is a folder", destination);
  inputs_.push_back(input.path());
  make_folders(folder_);
  return outputs_.emplace_back(destination);
}

void WheelWriter::require_inputs_survive(PendingFile& output) const {
  for (const std::string& input : inputs_) {
    if (!same_file(input, output.destination()) || same_bytes(File::open(input), output.file())) continue;
    fail("the output would replace the input `{}`; write it to another folder", input);
  }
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
    return assembly.contents_of(written);
  } catch (...) {
    outputs_.pop_back();
    throw;
  }
}

void WheelWriter::stage_copy(const Wheel& wheel) {
  PendingFile& output = open_output(wheel, base_name(wheel.path()));
  copy_bytes(*wheel.archive().file, output.file());
  require_inputs_survive(output);
}

std::vector<std::string> WheelWriter::commit() {
  std::vector<std::string> paths;
  for (PendingFile& output : outputs_) output.file().close();
  for (; !outputs_.empty(); outputs_.pop_front()) {
    outputs_.front().commit();
    paths.push_back(outputs_.front().destination());
  }
  return paths;
}

}  // namespace truewheel
