#include "repair/apply/member_maker.h"

#include "base/bytes/digest.h"
#include "formats/gpu/gpu_reader.h"

namespace truewheel {

MemberMaker::MemberMaker(ScratchFolder& scratch, std::optional<int> compression_level, Patcher patcher)
    : scratch_(scratch), compression_level_(compression_level), spool_(scratch), editor_(scratch, patcher) {}

void MadeMember::finish_hash() {
  if (unhashed) sha256 = digest_of(*std::exchange(unhashed, nullptr));
}

MadeMember MemberMaker::from_bytes(std::shared_ptr<const ByteSource> content, const EarlierStream* earlier) {
  MadeMember made{.data = {.size = content->size()}, .unhashed = std::move(content)};
  const ByteSource& bytes = *made.unhashed;
  bytes.stream(0, made.data.size, [&](std::string_view piece) { made.data.crc = update_crc32(made.data.crc, piece); });
  made.data.stream = compress(bytes, compression_level_.value_or(default_compression_level), spool_,
                              compression_level_ ? nullptr : earlier);
  return made;
}

MadeMember MemberMaker::make(const std::string& path, const ElfEdit& edit, const std::string& label,
                             EarlierStream* earlier) {
  const auto file = std::make_shared<const File>(File::open(path));
  const EditedFile edited = edit.empty() ? EditedFile() : editor_.apply({file}, edit, label);
  if (!edited.bytes) {
    if (earlier == nullptr) return from_bytes(file);
    return {.data = {.size = file->size(), .stream = {earlier->compressed}}, .unhashed = file};
  }
  if (earlier != nullptr) earlier->changes = edited.changes;
  MadeMember made = from_bytes(edited.bytes, earlier);
  made.elf = edited.elf;
  made.debug_file = edited.debug_file;
  return made;
}

MadeMember MemberMaker::from_file(const std::string& path, const ElfEdit& edit) {
  std::unique_lock lock(mutex_);
  std::list<Cached>& versions = cache_[path];
  const auto found = std::ranges::find(versions, edit, &Cached::edit);
  Cached& cached = found != versions.end() ? *found : versions.emplace_back();
  if (found == versions.end()) cached.edit = edit;
  lock.unlock();

  const std::scoped_lock making(cached.making);
  if (cached.made) return *cached.made;
  MadeMember made = make(path, edit, path, nullptr);
  const File file = File::open(path);
  const auto original = read_elf_identity(file) ? std::make_shared<const ElfFile>(read_elf(file)) : nullptr;
  if (!made.elf) made.elf = original;
  made.gpu = read_gpu_code(*made.unhashed, path, made.elf.get());
  made.finish_hash();
  cached.made = made;
  return made;
}

MadeMember MemberMaker::from_member(const Wheel& wheel, const ZipEntry& entry, const Unpacked* unpacked,
                                    const ElfEdit& edit) {
  const Extent compressed{wheel.archive().file.get(), entry.data_offset, entry.compressed_size};
  if (!entry.deflated && edit.empty()) return from_bytes(std::make_shared<ExtentSource>(compressed));
  const Unpacked content = unpacked != nullptr ? *unpacked : unpack_member(wheel, entry, scratch_);
  EarlierStream earlier{compressed, content.blocks};
  MadeMember made = make(content.path, edit, entry.name, entry.deflated ? &earlier : nullptr);
  if (!made.elf) made.data.crc = entry.crc;
  remove_tree(content.path);
  return made;
}

}  // namespace truewheel
