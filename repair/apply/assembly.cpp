#include "repair/apply/assembly.h"

#include "base/bytes/digest.h"

namespace truewheel {
namespace {

uint64_t input_size(const OutputMember& member) {
  if (member.source != nullptr) return File::open(*member.source).size();
  return member.entry != nullptr ? member.entry->size : member.text->size();
}

}  // namespace

Assembly::Assembly(const Wheel& wheel, const Plan& plan, const Survey* survey, MemberMaker& maker)
    : wheel_(wheel), plan_(plan), survey_(survey), maker_(maker), members_(lay_out_members(wheel, plan)) {
  if (survey != nullptr) {
    for (const Member& member : survey->contents.members) surveyed_.emplace(member.name, &member);
  } else if (wheel.find(wheel.record_name()) != nullptr) {
    for (RecordRow& row : parse_record(wheel.read(wheel.record_name()))) recorded_.emplace(row.path, std::move(row));
  }
  for (const OutputMember& member : members_) ++uses_[member.entry];
}

const Member* Assembly::surveyed(const ZipEntry& entry) const {
  const auto found = surveyed_.find(entry.name);
  return found == surveyed_.end() ? nullptr : found->second;
}

const Unpacked* Assembly::unpacked(const ZipEntry& entry) const {
  if (survey_ == nullptr) return nullptr;
  const auto found = survey_->unpacked.find(entry.name);
  return found == survey_->unpacked.end() ? nullptr : &found->second;
}

/// The hash in the input's RECORD, or "" when it has none that fits.
std::string Assembly::trusted_hash(const ZipEntry& entry) const {
  const auto row = recorded_.find(entry.name);
  return row != recorded_.end() && row->second.size == std::to_string(entry.size) ? row->second.hash : "";
}

bool Assembly::is_copied(const OutputMember& member) const {
  return member.entry != nullptr && member.edit.empty() &&
         (member.entry->deflated || member.entry->size == 0 || survey_ == nullptr);
}

/// Points an untouched member at its data in the input. Returns whether its hash is known too.
bool Assembly::carry_over(OutputMember& member) const {
  const ZipEntry& entry = *member.entry;
  member.made.data = {entry.crc, entry.size, {{wheel_.archive().file.get(), entry.data_offset, entry.compressed_size}}};
  if (const Member* before = surveyed(entry)) member.made.sha256 = before->sha256;
  return entry.is_folder() || !member.made.sha256.empty() || !trusted_hash(entry).empty();
}

/// From here on, the writing thread reads the member's `data`.
void Assembly::release(const OutputMember& member) {
  awaited_.at(&member).set_value();
}

void Assembly::make_text(OutputMember& member, const std::string& text) {
  member.made = maker_.from_bytes(std::make_shared<MemorySource>(text));
  release(member);
  member.made.finish_hash();
}

void Assembly::make(OutputMember& member) {
  if (member.text != nullptr) return make_text(member, *member.text);
  const Unpacked* content = member.entry != nullptr && uses_.at(member.entry) == 1 ? unpacked(*member.entry) : nullptr;
  if (is_copied(member)) {
    member.made.sha256 = content != nullptr ? digest_of(File::open(content->path))
                                            : survey_member(wheel_, *member.entry, SurveyDepth::everything).sha256;
    if (content != nullptr) remove_tree(content->path);
    return;
  }
  member.made = member.source != nullptr ? maker_.from_file(*member.source, member.edit)
                                         : maker_.from_member(wheel_, *member.entry, content, member.edit);
  release(member);
  member.made.finish_hash();
}

void Assembly::make_all(const std::vector<OutputMember*>& work, Progress& progress) {
  std::vector<std::string> errors(work.size());
  parallel_for(work.size(), [&](size_t i) {
    try {
      make(*work[i]);
      progress.advance(input_size(*work[i]));
    } catch (const Error& error) {
      errors[i] = fmt::format("`{}`: {}", work[i]->source != nullptr ? *work[i]->source : work[i]->name, error.what());
    }
  });
  Problems problems;
  for (const std::string& error : errors) {
    if (!error.empty()) problems.add("{}", error);
  }
  problems.raise_if_any();
}

void Assembly::make_sbom() {
  std::unordered_map<std::string, std::string> hashes;
  for (const OutputMember& member : members_) hashes[member.name] = member.made.sha256;
  const auto hash_of = [&](const std::string& name) {
    const bool unread = hashes.contains(name) && hashes[name].empty() && wheel_.find(name) != nullptr;
    return unread ? survey_member(wheel_, *wheel_.find(name), SurveyDepth::everything).sha256 : hashes[name];
  };
  const std::string member = wheel_.dist_info() + sbom_file;
  const auto earlier = wheel_.find(member) != nullptr ? std::optional(wheel_.read(member)) : std::nullopt;
  make_text(members_[members_.size() - 2], sbom_text(plan_.output_name, plan_.sbom, earlier, hash_of));
}

void Assembly::make_record() {
  std::vector<RecordRow> rows;
  for (const OutputMember& member : std::span(members_).first(members_.size() - 1)) {
    if (member.name.ends_with('/')) continue;
    const std::string hash = member.made.sha256.empty() ? trusted_hash(*member.entry) : record_hash(member.made.sha256);
    rows.push_back({member.name, hash, std::to_string(member.made.data.size)});
  }
  rows.push_back({members_.back().name});
  make_text(members_.back(), record_text(rows));
}

void Assembly::write(const File& output) {
  std::vector<ZipItem> items;
  std::vector<OutputMember*> work;
  for (OutputMember& member : members_) {
    const bool copied = is_copied(member);
    const bool has_content = member.entry != nullptr || member.source != nullptr || member.text != nullptr;
    if (copied ? !carry_over(member) : has_content) work.push_back(&member);
    const std::shared_future<void> ready = copied ? std::shared_future<void>() : awaited_[&member].get_future().share();
    items.push_back({member.name, member.mode, member.time, !copied || member.entry->deflated, [&member, ready] {
                       if (ready.valid()) ready.get();
                       return member.made.data;
                     }});
  }
  std::unordered_map<const OutputMember*, uint64_t> sizes;
  uint64_t total = wheel_.archive().file->size();
  for (const OutputMember* member : work) total += sizes[member] = input_size(*member);
  std::ranges::stable_sort(work, std::greater(), [&](const OutputMember* member) { return sizes.at(member); });

  Progress progress("Writing", total);
  // With the default policy it runs here, afterwards, if the container allows no more threads.
  std::future<void> writing =
      std::async([&] { write_zip(output, items, [&](uint64_t bytes) { progress.advance(bytes); }); });
  try {
    make_all(work, progress);
    if (rewrites_sbom(wheel_, plan_)) make_sbom();
    make_record();
  } catch (...) {
    awaited_.clear();  // The broken promises stop the writing thread.
    throw;
  }
  writing.get();
}

WheelContents Assembly::contents_of(const Wheel& written) const {
  WheelContents contents = survey_wheel(written, SurveyDepth::names).contents;
  auto member = contents.members.begin();
  for (const OutputMember& output : members_) {
    if (output.name.ends_with('/')) continue;
    if (member == contents.members.end() || member->name != output.name || member->crc != output.made.data.crc) {
      fail("the written wheel does not hold `{}` as it was made", output.name);
    }
    const Member* before = output.entry != nullptr ? surveyed(*output.entry) : nullptr;
    member->elf = output.made.elf || before == nullptr ? output.made.elf : before->elf;
    if (before != nullptr) member->dlopen_names = before->dlopen_names;
    ++member;
  }
  return contents;
}

}  // namespace truewheel
