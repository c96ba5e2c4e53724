#include "repair/apply/member_maker.h"

#include "base/bytes/digest.h"
#include "base/system/parallel.h"
#include "formats/deflate/crc32.h"
#include "formats/deflate/seal.h"
#include "formats/gpu/gpu_reader.h"

namespace truewheel {
namespace {

void take_crc_and_hash(const ByteSource& content, MadeMember& made) {
  Hasher hasher;
  content.stream(0, content.size(), [&](std::string_view piece) {
    made.data.crc = update_crc32(made.data.crc, piece);
    hasher.update(piece);
  });
  made.sha256 = hasher.finish();
}

}  // namespace

MemberMaker::MemberMaker(ScratchFolder& scratch, Compression compression, Patcher patcher)
    : scratch_(scratch), compression_(compression), spool_(scratch), editor_(scratch, patcher) {}

void MadeMember::finish_hash() {
  if (unhashed) sha256 = digest_of(*std::exchange(unhashed, nullptr));
}

MadeMember MemberMaker::from_bytes(std::shared_ptr<const ByteSource> content) {
  const uint64_t size = content->size();
  return {.data = {update_crc32(0, *content, {0, size}), size, compress(*content, level(), spool_)},
          .unhashed = std::move(content)};
}

/// The stream is sealed whether or not this run reuses any, so that a later one can.
std::vector<Extent> MemberMaker::compress_or_reuse(const ByteSource& content, bool is_library) {
  if (content.size() < least_worth_sealing) return compress(content, level(), spool_);
  if (EarlierOutputs* const earlier = compression_.earlier_outputs) {
    if (const std::optional<Extent> stream = earlier->take(content, is_library, level(), spool_)) return {*stream};
  }
  return compress_sealed(content, level(), spool_);
}

MadeMember MemberMaker::make_file(const std::string& path, const ElfEdit& edit) {
  const auto file = std::make_shared<const File>(File::open(path));
  const EditedFile edited = edit.empty() ? EditedFile() : editor_.apply({file}, edit, path);
  const ByteSource& content = edited.bytes ? *edited.bytes : *file;
  MadeMember made{.data = {.size = content.size()}, .elf = edited.elf, .debug_file = edited.debug_file};
  if (!made.elf && read_elf_identity(content)) made.elf = std::make_shared<const ElfFile>(read_elf(content));
  // A hash cannot be shared out, so it starts first, and an idle core compresses beside it.
  parallel_for(2, [&](size_t task) {
    if (task == 0) {
      take_crc_and_hash(content, made);
      made.gpu = read_gpu_code(content, path, made.elf.get());
    } else {
      made.data.stream = compress_or_reuse(content, made.elf != nullptr);
    }
  });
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
  if (!cached.made) cached.made = make_file(path, edit);
  return *cached.made;
}

/// Where blocks are kept, nothing of `content` is read here but what the edit changed and what is compressed again.
MadeMember MemberMaker::make_member(const ZipEntry& entry, const ElfInput& input, EarlierStream earlier,
                                    const ElfEdit& edit) {
  const std::shared_ptr<const File>& content = input.file;
  const EditedFile edited = edit.empty() ? EditedFile() : editor_.apply(input, edit, entry.name);
  if (!edited.bytes) {
    std::vector<Extent> stream = entry.deflated ? std::vector{earlier.compressed} : compress(*content, level(), spool_);
    return {.data = {entry.crc, content->size(), std::move(stream)}, .unhashed = content};
  }
  earlier.changes = edited.changes;
  const bool keeps_blocks = entry.deflated && !compression_.level;
  return {.data = {crc32_after_changes(entry.crc, *content, *edited.bytes, edited.changes), edited.bytes->size(),
                   compress(*edited.bytes, level(), spool_, keeps_blocks ? &earlier : nullptr)},
          .unhashed = edited.bytes,
          .elf = edited.elf,
          .debug_file = edited.debug_file};
}

MadeMember MemberMaker::from_member(const Wheel& wheel, const ZipEntry& entry, const Unpacked* unpacked,
                                    const ElfEdit& edit) {
  const Extent compressed{wheel.archive().file.get(), entry.data_offset, entry.compressed_size};
  if (!entry.deflated && edit.empty()) return from_bytes(std::make_shared<ExtentSource>(compressed));
  const Unpacked content = unpacked != nullptr ? *unpacked : unpack_member(wheel, entry, scratch_);
  MadeMember made = make_member(entry, {std::make_shared<const File>(File::open(content.path)), content.elf},
                                {compressed, content.blocks}, edit);
  remove_tree(content.path);
  return made;
}

}  // namespace truewheel
