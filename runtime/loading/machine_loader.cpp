#include "runtime/loading/machine_loader.h"

#include <elf.h>

#include <algorithm>
#include <unordered_set>

#include "base/log/log.h"
#include "base/system/environment.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/loader/search_path.h"
#include "bundler/process/binding.h"

namespace truewheel {
namespace {

std::shared_ptr<const ElfFile> elf_if_sound(const std::string& path) {
  try {
    return std::make_shared<ElfFile>(read_elf(File::open(path)));
  } catch (const Error& error) {
    log_debug("{}: {}", path, error.what());
    return nullptr;
  }
}

Target target_of_machine(const std::string& interpreter) {
  for (const std::string& program : {interpreter, std::string("/bin/sh")}) {
    const std::shared_ptr<const ElfFile> elf = is_file(program) ? elf_if_sound(program) : nullptr;
    if (elf && elf->loadable && elf->libc()) return {architecture_of(elf->identity), *elf->libc()};
  }
  return {&host_architecture()};
}

SystemLibraries libraries_of_machine(const Target& target) {
  return {*target.architecture, target.libc, {.exact = true, .reads_auditwheel_path = false}};
}

}  // namespace

std::string DiskFile::name() const {
  if (owner != nullptr) return recorded;
  return has_text(path, "/../") ? join_path(real_path(folder_of(path)).value_or(folder_of(path)), base_name(path))
                                : path;
}

std::string DiskFile::label() const {
  return "`" + name() + "`" + (owner != nullptr ? " of " + owner->label() : "");
}

bool Load::meets(const ElfFile& user, const Import& import, Libc libc) const {
  return std::ranges::any_of(scope, [&](const DiskFile* file) { return meets_import(*file->elf, user, import, libc); });
}

MachineLoader::MachineLoader(const std::string& interpreter, const std::vector<Installed>& installed)
    : target_(target_of_machine(interpreter)), system_(libraries_of_machine(target_)) {
  for (const Installed& each : installed) add_installed(each);
  start_interpreter(interpreter);
  load_all();
}

const DiskFile* MachineLoader::file_of(const InstalledBinary& binary) const {
  const auto found = by_binary_.find(&binary);
  return found == by_binary_.end() ? nullptr : found->second;
}

const DiskFile* MachineLoader::file_of(const Installed& owner, const std::string& recorded) const {
  for (const InstalledBinary& binary : owner.binaries) {
    if (binary.row.path == recorded) return file_of(binary);
  }
  return nullptr;
}

std::vector<const DiskFile*> MachineLoader::installed_as(const std::string& name) const {
  std::vector<const DiskFile*> found;
  for (auto [at, end] = by_name_.equal_range(name); at != end; ++at) found.push_back(at->second);
  std::ranges::stable_partition(found, [&](const DiskFile* file) { return base_name(file->path) == name; });
  return found;
}

const DiskFile* MachineLoader::open(const std::string& name) {
  const auto loaded = python_.by_name.find(name);
  return (loaded != python_.by_name.end() ? loaded->second : search(name, in_python_)).library;
}

bool MachineLoader::is_settled(const Link& link) const {
  return link.is_earlier || contains(python_.files, link.library);
}

void MachineLoader::reload_after(const std::vector<const DiskFile*>& opened, const DiskFile& root) {
  Load& alone = *std::ranges::find(loads_, &root, &Load::root);
  Process earlier = python_;
  for (const DiskFile* file : opened) load(*file, earlier, &in_python_);
  Process process{python_.files, std::move(earlier.by_name)};
  for (auto& [name, link] : process.by_name) link.is_earlier = true;
  for (const Link& link : alone.links) {
    const auto loaded = process.by_name.find(*link.name);
    if (link.is_by_variable && loaded != process.by_name.end() && loaded->second.library != link.library) {
      loaded->second.forestalled = link.library;
    }
  }
  alone = load(root, process, &in_python_);
}

void MachineLoader::add_installed(const Installed& installed) {
  for (const InstalledBinary& binary : installed.binaries) {
    const std::string path = installed.path_of(binary.row.path);
    const std::optional<FileIdentity> folder = file_identity(folder_of(path));
    if (!binary.size || !folder) continue;
    const DiskFile*& file = by_place_[{*folder, base_name(path)}];
    const bool is_new = file == nullptr;
    if (is_new) file = &store({path, binary.elf, &installed, binary.row.path});
    if (!target_.runs(Member{.name = path, .elf = binary.elf})) continue;
    by_binary_.emplace(&binary, file);
    if (!is_new) continue;
    installed_.push_back(file);
    if (!binary.elf->is_library()) continue;
    const std::string name = base_name(path);
    by_name_.emplace(name, file);
    if (binary.elf->soname.value_or(name) != name) by_name_.emplace(*binary.elf->soname, file);
  }
}

void MachineLoader::start_interpreter(const std::string& path) {
  const std::optional<std::string> real = real_path(path);  // A program's `$ORIGIN` is where it really is.
  const DiskFile* file = real ? file_at(folder_of(*real), base_name(*real)) : nullptr;
  if (file != nullptr && file->elf && target_.runs(*file->elf)) {
    interpreter_ = file;
    in_python_ = {{&file->search_path, nullptr}, file};
  }
  for (const std::string& name : split_list(environment_variable("LD_PRELOAD").value_or(""), ": ")) {
    if (const DiskFile* preloaded = search(name, in_python_).library) load(*preloaded, python_, &in_python_);
  }
  if (interpreter_ != nullptr) load(*interpreter_, python_, nullptr);
}

void MachineLoader::load_all() {
  std::unordered_set<std::string> needed;
  for (const DiskFile* file : installed_) needed.insert(file->elf->needed.begin(), file->elf->needed.end());
  std::unordered_set<const DiskFile*> loaded;
  const auto add_root = [&](const DiskFile& root) {
    const bool is_started = root.elf->is_program() && !root.is_module();
    Process process = is_started ? Process() : python_;
    loads_.push_back(load(root, process, is_started ? nullptr : &in_python_));
    loaded.insert(process.files.begin(), process.files.end());
  };
  // A helper may rely on a search path that it inherits, so it is a root only if nothing turns out to load it.
  for (const DiskFile* file : installed_) {
    if (file->is_module() || file->elf->is_program() || !needed.contains(base_name(file->path))) add_root(*file);
  }
  for (const DiskFile* file : installed_) {
    if (!loaded.contains(file)) add_root(*file);
  }
  for (Load& each : loads_) {
    if (!each.root->elf->is_program()) reload_after_lender(each);
  }
}

/// An extension of torch has no path to `libc10.so`, so it can load only after torch. It then gets torch's
/// `libcudart.so.13` too, and not the machine's. The names that forced the order stay unmet, for the audit to judge.
void MachineLoader::reload_after_lender(Load& alone) {
  std::unordered_set<std::string> unmet;
  for (const Link& link : alone.links) {
    if (link.library == nullptr && by_name_.contains(*link.name)) unmet.insert(*link.name);
  }
  if (unmet.empty()) return;
  const auto lender = std::ranges::find_if(loads_, [&](const Load& other) {
    const auto lends = [&](const Link& link) {
      return link.library != nullptr && link.library->owner == other.root->owner && unmet.contains(*link.name);
    };
    return other.root->is_module() && std::ranges::any_of(other.links, lends);
  });
  if (lender == loads_.end()) return;
  Process process = python_;
  for (const Link& link : lender->links) {
    if (link.library != nullptr && !unmet.contains(*link.name)) process.by_name.emplace(*link.name, link);
  }
  alone = load(*alone.root, process, &in_python_);
}

Load MachineLoader::load(const DiskFile& root, Process& process, const LoadedFile* opener) {
  Load result{&root};
  const bool is_glibc = target_.libc == Libc::glibc;
  std::deque<Opened> queue;
  const auto enqueue = [&](const Link& link, const LoadedFile* by) {
    const DiskFile& file = *link.library;
    if (contains(process.files, &file)) return;
    process.files.push_back(&file);
    queue.push_back({{&file.search_path, by, is_glibc && file.elf->has_flag(DF_1_NODEFLIB)}, &file});
    if (is_glibc && file.elf->soname) process.by_name.emplace(*file.elf->soname, link);
  };
  enqueue({.library = &root}, opener);
  for (size_t next = 0; next < queue.size(); ++next) {
    const Opened& needer = queue[next];
    for (const std::string& name : needer.file->elf->needed) {
      const auto earlier = process.by_name.find(name);
      Link link = earlier != process.by_name.end() ? earlier->second : search(name, needer);
      link.needer = needer.file;
      link.name = &name;
      result.links.push_back(link);
      if (link.library == nullptr) continue;
      process.by_name.emplace(name, link);
      enqueue(link, &needer);
    }
  }
  result.scope = process.files;
  return result;
}

Link MachineLoader::search(const std::string& name, const Opened& needer) {
  Link link{};
  const std::string file_name = base_name(name);
  const FolderVisitor look_in = [&](const std::string& folder) {
    const DiskFile* file = file_at(folder, file_name);
    if (file == nullptr) return false;
    const bool is_foreign = file->elf && architecture_of(file->elf->identity) != target_.architecture;
    if (is_foreign && target_.libc == Libc::glibc) return false;
    (file->elf && !is_foreign && file->elf->is_library() ? link.library : link.obstacle) = file;
    return true;
  };
  if (target_.libc == Libc::musl && is_reserved_by_musl(name)) {
    const std::string musl = loader_path(*target_.architecture, Libc::musl);
    link.library = file_at(folder_of(musl), base_name(musl));
  } else if (name != file_name) {
    const std::string origin = needer.file != nullptr ? needer.file->path : "";
    std::ranges::find_if(folders_on_machine({folder_of(name)}, origin, system_), look_in);
  } else {
    // The variable's folders are the only ones that are offered from its own list.
    const std::vector<std::string>& of_variable = system_.environment_folders();
    search_machine(name, needer, target_.libc, system_, [&](const std::string& folder) {
      const bool is_of_variable = std::ranges::any_of(of_variable, [&](const auto& each) { return &each == &folder; });
      if (!link.is_by_variable) {
        const bool is_found = look_in(folder);
        link.is_by_variable = is_found && is_of_variable;
        return is_found && !is_of_variable;
      }
      const DiskFile* later = is_of_variable ? nullptr : file_at(folder, name);
      if (later != nullptr && later->owner != nullptr && later->elf && later != link.library) link.shadowed = later;
      return later != nullptr;
    });
  }
  return link;
}

const DiskFile* MachineLoader::file_at(const std::string& folder, const std::string& name) {
  const auto [known_folder, is_new_folder] = folders_.try_emplace(folder);
  if (is_new_folder) known_folder->second = file_identity(folder);
  if (!known_folder->second) return nullptr;
  const auto [known, is_new] = by_place_.try_emplace({*known_folder->second, name});
  if (!is_new) return known->second;
  const std::string path = join_path(folder, name);
  if (is_file(path)) known->second = &store({path, elf_if_sound(path)});
  return known->second;
}

DiskFile& MachineLoader::store(DiskFile file) {
  if (file.elf) {
    InstalledFolders none(nullptr);
    const SearchPath path = read_search_path(*file.elf, target_.libc, "", none);
    file.search_path.is_runpath = file.elf->runpath.has_value();
    if (!path.is_void) file.search_path.on_machine = folders_on_machine(path.entries, file.path, system_);
  }
  return files_.emplace_back(std::move(file));
}

}  // namespace truewheel
