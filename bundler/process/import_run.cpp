#include "bundler/process/import_run.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/text/text.h"
#include "formats/python/import_statement.h"

namespace truewheel {
namespace {

std::string package_holding(const PythonModule& module) {
  if (module.is_package) return module.name;
  return module.name.substr(0, has_text(module.name, ".") ? module.name.rfind('.') : 0);
}

const SourceFunction* function_named(const SourceOutline& outline, const std::string& name) {
  const auto function = std::ranges::find(outline.functions, name, &SourceFunction::name);
  return function == outline.functions.end() ? nullptr : &*function;
}

bool may_share_symbols(const SourceFunction& function) {
  return std::ranges::any_of(function.steps, [](const SourceStep& step) {
    return step.kind == SourceStep::Kind::open_global || step.kind == SourceStep::Kind::set_flags;
  });
}

/// What some literals stand for. A plain name, such as `libx.so`, wins over words that could be a library's, such as
/// `x`.
class NamedLibraries {
 public:
  void add(const LibraryMention& mention) {
    if (mention.is_plain && !is_plain_) files_.clear();
    if (is_plain_ && !mention.is_plain) return;
    is_plain_ = mention.is_plain;
    has_stranger_ = has_stranger_ || (mention.is_plain && mention.files.empty());
    for (const PackageFile& file : mention.files) {
      if (!contains(files_, file)) files_.push_back(file);
    }
  }

  const std::vector<PackageFile>& files() const { return files_; }
  bool has_stranger() const { return has_stranger_; }
  bool empty() const { return files_.empty() && !has_stranger_; }

 private:
  std::vector<PackageFile> files_;
  bool is_plain_ = false;
  bool has_stranger_ = false;  // A library that no distribution has.
};

// NOLINTBEGIN(misc-no-recursion): imports and calls nest, down to `deepest`.
class ImportRun {
 public:
  ImportRun(PythonModules& modules, RunLength length) : modules_(modules), length_(length) {}

  void import(const std::string& name, const PythonModule* importer = nullptr) {
    if (name.empty() || depth_ > deepest) return;
    if (!imported_.contains(name)) {
      for (size_t dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
        import_one(name.substr(0, dot), importer);
      }
      import_one(name, importer);
    }
    const auto imported = imported_.find(name);
    if (importer == nullptr || imported == imported_.end() || imported->second == nullptr) return;
    if (imported->second->source.distribution == nullptr) own_imports_[importer].push_back(imported->second);
  }

  void call_functions_of(const PythonModule& module) {
    for (const SourceFunction& function : modules_.outline(module).functions) call(module, function);
  }

  std::vector<ImportEvent> events() && { return std::move(events_); }

 private:
  // Python's own limit is of this order. The second bounds what a file can cost whose functions call one another.
  static constexpr size_t deepest = 300;
  static constexpr size_t most_repeated_calls = 2000;
  static constexpr size_t own_files_in_start = 40;

  void import_one(const std::string& name, const PythonModule* importer) {
    if (is_cut_short_ || imported_.contains(name)) return;
    const PythonModule* module = modules_.find(name);
    if (module != nullptr && is_pure_dependency_of_sibling(*module, importer)) return;
    imported_.emplace(name, module);
    if (module == nullptr) {
      if (foreign_ == nullptr && !has_text(name, ".")) events_.push_back({ImportEvent::Kind::unread_import, {}, name});
      return;
    }
    const PythonModule* const outer = foreign_;
    if (outer == nullptr && module->source.distribution != nullptr) foreign_ = module;
    for (const PackageFile& binary : module->binaries) add(ImportEvent::Kind::opened, *module, binary, flags_set_);
    if (module->binaries.empty()) run_source(*module);
    foreign_ = outer;
  }

  /// As sympy is of torch. These are large, and what they may load is nothing that a wheel counts on.
  bool is_pure_dependency_of_sibling(const PythonModule& module, const PythonModule* importer) {
    if (importer == nullptr || importer->source.distribution == nullptr) return false;
    return modules_.has_libraries(importer->source.distribution) && !modules_.has_libraries(module.source.distribution);
  }

  void run_source(const PythonModule& module) {
    if (length_ == RunLength::start && module.source.distribution == nullptr && ++own_files_ > own_files_in_start) {
      add(ImportEvent::Kind::cut_short, module);
      is_cut_short_ = true;
      return;
    }
    const SourceOutline& outline = modules_.outline(module);
    if (outline.opens_libraries) {
      for (const SourceFunction& function : outline.functions) openers_[function.name] = {&module, &function};
    }
    // Not every way to call a function can be followed.
    if (module.source.distribution == nullptr && std::ranges::any_of(outline.functions, may_share_symbols)) {
      add(ImportEvent::Kind::may_share, module);
    }
    NamedLibraries importers_named = std::exchange(just_named_, {});
    run(module, outline.on_import);
    just_named_ = std::move(importers_named);
  }

  void run(const PythonModule& module, const std::vector<SourceStep>& steps) {
    ++depth_;
    for (const SourceStep& step : steps) {
      if (is_cut_short_) break;
      switch (step.kind) {
        case SourceStep::Kind::import:
          import(absolute_module_name(step.value, package_holding(module)), &module);
          break;
        case SourceStep::Kind::text:
          name_libraries(module, step.value);
          break;
        case SourceStep::Kind::call:
          if (!call_in(module, step.value)) call_imported(module, step.value);
          break;
        case SourceStep::Kind::open:
        case SourceStep::Kind::open_global:
          open(module, step.value, step.kind == SourceStep::Kind::open_global);
          break;
        case SourceStep::Kind::set_flags:
          set_flags(module);
          break;
      }
    }
    --depth_;
  }

  bool call_in(const PythonModule& module, const std::string& name) {
    const SourceFunction* function = function_named(modules_.outline(module), name);
    return function != nullptr && call(module, *function);
  }

  /// A function of one of the wheel's modules that the caller has imported.
  void call_imported(const PythonModule& caller, const std::string& name) {
    const std::vector<const PythonModule*>& imported = own_imports_[&caller];
    const auto defining = std::ranges::find_if(imported, [&](const PythonModule* module) {
      return function_named(modules_.outline(*module), name) != nullptr;
    });
    if (defining != imported.end()) call_in(**defining, name);
  }

  /// A function runs again only when it may have another library to open. False when it is running already.
  bool call(const PythonModule& module, const SourceFunction& function) {
    if (depth_ > deepest || running_.contains(&function)) return false;
    const bool is_repeated = !called_.insert(&function).second;
    if (is_repeated && (just_named_.empty() || ++repeated_calls_ > most_repeated_calls)) return true;
    running_.insert(&function);
    run(module, function.steps);
    running_.erase(&function);
    return true;
  }

  void name_libraries(const PythonModule& module, const std::string& literal) {
    const LibraryMention mention = modules_.libraries_meant_by(module.source.distribution, literal);
    just_named_.add(mention);
    named_[&module].add(mention);
  }

  /// It opens the libraries that were named since the last opening; or else, perhaps, any that the file has named.
  void open(const PythonModule& module, const std::string& function, bool is_global) {
    const size_t known_events = events_.size();
    if (const auto other = openers_.find(function); !call_in(module, function) && other != openers_.end()) {
      call(*other->second.first, *other->second.second);
    }
    const bool is_guess = just_named_.empty();
    if (is_guess && events_.size() > known_events) return;
    const NamedLibraries libraries = is_guess ? named_[&module] : std::exchange(just_named_, {});
    if (is_global && (is_guess || libraries.has_stranger()) && module.source.distribution == nullptr) {
      add(ImportEvent::Kind::may_share, module);
    }
    for (const PackageFile& library : libraries.files()) add(ImportEvent::Kind::opened, module, library, is_global);
  }

  /// The usual pair of calls sets the flags and puts them back. A third sets them again.
  void set_flags(const PythonModule& module) {
    flags_set_ = !flags_set_;
    if (module.source.distribution == nullptr) add(ImportEvent::Kind::may_share, module);
  }

  void add(ImportEvent::Kind kind, const PythonModule& module, const PackageFile& file = {}, bool is_global = false) {
    if (!is_cut_short_) events_.push_back({kind, file, (foreign_ != nullptr ? *foreign_ : module).name, is_global});
  }

  PythonModules& modules_;
  const RunLength length_;
  std::vector<ImportEvent> events_;
  std::unordered_map<std::string, const PythonModule*> imported_;
  std::unordered_map<const PythonModule*, std::vector<const PythonModule*>> own_imports_;
  std::unordered_set<const SourceFunction*> called_;
  std::unordered_set<const SourceFunction*> running_;
  std::unordered_map<std::string, std::pair<const PythonModule*, const SourceFunction*>> openers_;
  std::unordered_map<const PythonModule*, NamedLibraries> named_;
  NamedLibraries just_named_;
  const PythonModule* foreign_ = nullptr;  // The module by which the run left the wheel.
  bool flags_set_ = false;
  bool is_cut_short_ = false;
  size_t own_files_ = 0;
  size_t depth_ = 0;
  size_t repeated_calls_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

std::vector<ImportEvent> run_import(PythonModules& modules, const std::string& name, RunLength length) {
  ImportRun run(modules, length);
  run.import(name);
  const PythonModule* module = length == RunLength::with_functions ? modules.find(name) : nullptr;
  if (module != nullptr) run.call_functions_of(*module);
  return std::move(run).events();
}

}  // namespace truewheel
