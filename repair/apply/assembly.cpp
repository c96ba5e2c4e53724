#include "repair/apply/assembly.h"

#include <tuple>

#include "base/bytes/digest.h"
#include "base/system/parallel.h"

namespace truewheel {
namespace {

using OutputKind = OutputMember::Kind;

bool is_made_last(const OutputMember& member) {
  return member.kind == OutputKind::sbom || member.kind == OutputKind::record;
}

/// The member's content, in a file that has no name and goes when it is closed.
std::shared_ptr<const File> unpack_to_nameless_file(const Wheel& wheel, const ZipEntry& entry) {
  ScratchFolder scratch;
  return std::make_shared<const File>(File::open(unpack_member(wheel, entry, scratch).path));
}

uint64_t input_size(const OutputMember& member) {
  if (member.kind == OutputKind::from_file) return File::open(*member.source).size();
  return member.kind == OutputKind::from_input ? member.entry->size : member.text->size();
}

}  // namespace

Assembly::Assembly(const Wheel& wheel, const Plan& plan, const Scan& scan, MemberMaker& maker)
    : wheel_(wheel), plan_(plan), scan_(scan), maker_(maker), members_(output_members(wheel, plan)) {
  if (reads_everything()) {
    for (const Member& member : scan.contents.members) scanned_.emplace(member.name, &member);
  } else if (wheel.find(wheel.record_name()) != nullptr) {
    for (RecordRow& row : parse_record(wheel.read(wheel.record_name()))) recorded_.emplace(row.path, std::move(row));
  }
  for (const OutputMember& member : members_) ++uses_[member.entry];
}

const Member* Assembly::scanned(const ZipEntry& entry) const {
  const auto found = scanned_.find(entry.name);
  return found == scanned_.end() ? nullptr : found->second;
}

const Unpacked* Assembly::unpacked(const ZipEntry& entry) const {
  const auto found = scan_.unpacked.find(entry.name);
  return found == scan_.unpacked.end() ? nullptr : &found->second;
}

/// The hash in the input's RECORD, or "" when it has none that fits.
std::string Assembly::trusted_hash(const ZipEntry& entry) const {
  const auto row = recorded_.find(entry.name);
  return row != recorded_.end() && row->second.size == std::to_string(entry.size) ? row->second.hash : "";
}

bool Assembly::is_copied(const OutputMember& member) const {
  return member.kind == OutputKind::from_input && member.edit.empty() && !member.entry->has_rare_method() &&
         (member.entry->deflated || member.entry->size == 0 || !reads_everything());
}

/// Points an untouched member at its data in the input. Returns whether its hash is known too.
bool Assembly::carry_over(OutputMember& member) const {
  const ZipEntry& entry = *member.entry;
  member.made.data = {entry.crc, entry.size, {{wheel_.archive().file.get(), entry.data_offset, entry.compressed_size}}};
  if (const Member* before = scanned(entry)) member.made.sha256 = before->sha256;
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
  if (member.kind == OutputKind::from_text) {
    make_text(member, *member.text);
    return;
  }
  const Unpacked* content = member.entry != nullptr && uses_.at(member.entry) == 1 ? unpacked(*member.entry) : nullptr;
  if (is_copied(member)) {
    member.made.sha256 = content != nullptr ? digest_of(File::open(content->path))
                                            : member_access(wheel_).digest(member.entry->name, "sha256");
    if (content != nullptr) remove_tree(content->path);
    return;
  }
  if (member.kind == OutputKind::from_file) {
    member.made = maker_.from_file(*member.source, member.edit);
  } else if (member.entry->has_rare_method() && member.edit.empty()) {
    member.made = maker_.from_bytes(unpack_to_nameless_file(wheel_, *member.entry));
  } else {
    member.made = maker_.from_member(wheel_, *member.entry, content, member.edit);
  }
  release(member);
  member.made.finish_hash();
}

void Assembly::make_all(const std::vector<OutputMember*>& work, Progress& progress) {
  std::vector<std::string> errors(work.size());
  parallel_for(work.size(), [&](size_t i) {
    try {
      const std::string& name = work[i]->source != nullptr ? *work[i]->source : work[i]->name;
      with_context("`" + name + "`", [&] { make(*work[i]); });
      progress.advance(input_size(*work[i]));
    } catch (const Error& error) {
      errors[i] = error.what();
    }
  });
  Problems problems;
  for (const std::string& error : errors) {
    if (!error.empty()) problems.add("{}", error);
  }
  problems.raise_if_any();
}

std::string Assembly::sbom() const {
  std::unordered_map<std::string, std::string> hashes;  // Empty for a member that was copied unread.
  for (const OutputMember& member : members_) hashes[member.name] = member.made.sha256;
  const auto hash_of = [&](const std::string& name) {
    const auto found = hashes.find(name);
    return found == hashes.end() ? std::nullopt : std::optional(found->second);
  };
  const auto edit = std::ranges::find(plan_.text_edits, wheel_.dist_info() + sbom_file, &TextEdit::member);
  const std::optional<std::string> earlier = edit != plan_.text_edits.end() ? edit->text : scan_.contents.sbom;
  return sbom_text(plan_.output_name, plan_.sbom, earlier, hash_of, output_time(wheel_));
}

std::string Assembly::record() const {
  std::vector<RecordRow> rows;
  for (const OutputMember& member : members_) {
    if (member.kind == OutputKind::record) {
      rows.push_back({member.name});
    } else if (!member.name.ends_with('/')) {
      const std::string hash =
          member.made.sha256.empty() ? trusted_hash(*member.entry) : record_hash(member.made.sha256);
      rows.push_back({member.name, hash, std::to_string(member.made.data.size)});
    }
  }
  return record_text(rows);
}

void Assembly::write(const File& output) {
  std::vector<ZipItem> items;
  std::vector<OutputMember*> work;
  for (OutputMember& member : members_) {
    const bool copied = is_copied(member);
    const bool is_done = copied && carry_over(member);
    if (!is_done && !is_made_last(member)) work.push_back(&member);
    const std::shared_future<void> ready = copied ? std::shared_future<void>() : awaited_[&member].get_future().share();
    items.push_back({member.name, member.mode, member.time, !copied || member.entry->deflated, [&member, ready] {
                       if (ready.valid()) ready.get();
                       return member.made.data;
                     }});
  }
  std::unordered_map<const OutputMember*, uint64_t> sizes;
  uint64_t total = wheel_.archive().file->size();
  for (const OutputMember* member : work) {
    sizes[member] = input_size(*member);
    total += sizes[member];
  }
  // Hashing a large member holds a thread for long, and the writer must not wait behind that for a small one.
  std::ranges::stable_sort(work, std::greater(), [&](const OutputMember* member) {
    const uint64_t size = sizes.at(member);
    return std::tuple(!is_copied(*member), member->kind != OutputKind::from_input || size < large_member_size, size);
  });

  Progress progress("Writing", total);
  // Where the limits allow no more threads, it runs here, afterwards.
  std::future<void> writing = std::async(
      side_thread_policy(), [&] { write_zip(output, items, [&](uint64_t bytes) { progress.advance(bytes); }); });
  try {
    make_all(work, progress);
    for (OutputMember& member : members_) {
      if (is_made_last(member)) make_text(member, member.kind == OutputKind::sbom ? sbom() : record());
    }
  } catch (...) {
    awaited_.clear();  // The broken promises stop the writing thread.
    throw;
  }
  writing.get();
}

WheelContents Assembly::contents_of(const Wheel& written) const {
  WheelContents contents = scan_wheel(written, ScanDepth::names).contents;
  auto member = contents.members.begin();
  for (const OutputMember& output : members_) {
    if (output.name.ends_with('/')) continue;
    if (member == contents.members.end() || member->name != output.name || member->crc != output.made.data.crc) {
      fail("the written wheel does not hold `{}` as it was made", output.name);
    }
    member->elf = output.made.elf;
    member->gpu = output.made.gpu;
    ++member;
  }
  return contents;
}

std::vector<MadeDebugFile> Assembly::debug_files() const {
  std::vector<MadeDebugFile> files;
  for (const OutputMember& member : members_) {
    if (const auto& split = member.edit.debug_split)
      files.push_back({split->build_id, member.made.debug_file, member.name});
  }
  return files;
}

}  // namespace truewheel
