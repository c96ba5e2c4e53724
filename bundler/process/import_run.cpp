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

// NOLINTBEGIN(misc-no-recursion): imports and calls nest, down to `deepest`.
class ImportRun {
 public:
  explicit ImportRun(PythonModules& modules) : modules_(modules) {}

  void import(const std::string& name) {
    if (name.empty() || depth_ > deepest || imported_.contains(name)) return;
    for (size_t dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
      import_one(name.substr(0, dot));
    }
    import_one(name);
  }

  void call_functions_of(const PythonModule& module) {
    for (const SourceFunction& function : modules_.outline(module).functions) call(module, function);
  }

  std::vector<ImportEvent> events() && { return std::move(events_); }

 private:
  // Python's own limit is of this order. The second bounds what a file can cost whose functions call one another.
  static constexpr size_t deepest = 300;
  static constexpr size_t most_repeated_calls = 2000;

  void import_one(const std::string& name) {
    if (!imported_.insert(name).second) return;
    const PythonModule* module = modules_.find(name);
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

  void run_source(const PythonModule& module) {
    const SourceOutline& outline = modules_.outline(module);
    if (outline.opens_libraries) {
      for (const SourceFunction& function : outline.functions) openers_[function.name] = {&module, &function};
    }
    std::vector<PackageFile> importers_named = std::exchange(just_named_, {});
    run(module, outline.on_import);
    just_named_ = std::move(importers_named);
  }

  void run(const PythonModule& module, const std::vector<SourceStep>& steps) {
    ++depth_;
    for (const SourceStep& step : steps) {
      switch (step.kind) {
        case SourceStep::Kind::import:
          import(absolute_module_name(step.value, package_holding(module)));
          break;
        case SourceStep::Kind::text:
          name_libraries(module, step.value);
          break;
        case SourceStep::Kind::call:
          call_own(module, step.value);
          break;
        case SourceStep::Kind::open:
          open(module, step.value, false);
          break;
        case SourceStep::Kind::open_global:
          open(module, step.value, true);
          break;
        case SourceStep::Kind::set_flags:
          set_flags(module);
          break;
      }
    }
    --depth_;
  }

  bool call_own(const PythonModule& module, const std::string& name) {
    const std::vector<SourceFunction>& functions = modules_.outline(module).functions;
    const auto function = std::ranges::find(functions, name, &SourceFunction::name);
    return function != functions.end() && call(module, *function);
  }

  /// A function runs again only when it may have another library to open. False when it is running already.
  bool call(const PythonModule& module, const SourceFunction& function) {
    if (depth_ > deepest || running_.contains(&function)) return false;
    if (!called_.insert(&function).second && (just_named_.empty() || ++repeated_calls_ > most_repeated_calls))
      return true;
    running_.insert(&function);
    run(module, function.steps);
    running_.erase(&function);
    return true;
  }

  void name_libraries(const PythonModule& module, const std::string& literal) {
    for (const PackageFile& library : modules_.libraries_meant_by(module.source.distribution, literal)) {
      if (!contains(just_named_, library)) just_named_.push_back(library);
      if (!contains(named_[&module], library)) named_[&module].push_back(library);
    }
  }

  /// It opens the libraries that were named since the last opening; or else all that the file has named.
  void open(const PythonModule& module, const std::string& function, bool is_global) {
    const size_t known_events = events_.size();
    if (const auto other = openers_.find(function); !call_own(module, function) && other != openers_.end()) {
      call(*other->second.first, *other->second.second);
    }
    if (just_named_.empty() && events_.size() > known_events) return;
    const std::vector<PackageFile> libraries = just_named_.empty() ? named_[&module] : std::exchange(just_named_, {});
    for (const PackageFile& library : libraries) add(ImportEvent::Kind::opened, module, library, is_global);
    if (is_global && libraries.empty() && module.source.distribution == nullptr) {
      add(ImportEvent::Kind::opened_unknown, module);
    }
  }

  /// The usual pair of calls sets the flags and puts them back. A third sets them again.
  void set_flags(const PythonModule& module) {
    flags_set_ = !flags_set_;
    if (module.source.distribution == nullptr) add(ImportEvent::Kind::flags_set, module);
  }

  void add(ImportEvent::Kind kind, const PythonModule& module, const PackageFile& file = {}, bool is_global = false) {
    events_.push_back({kind, file, (foreign_ != nullptr ? *foreign_ : module).name, is_global});
  }

  PythonModules& modules_;
  std::vector<ImportEvent> events_;
  std::unordered_set<std::string> imported_;
  std::unordered_set<const SourceFunction*> called_;
  std::unordered_set<const SourceFunction*> running_;
  std::unordered_map<std::string, std::pair<const PythonModule*, const SourceFunction*>> openers_;
  std::unordered_map<const PythonModule*, std::vector<PackageFile>> named_;
  std::vector<PackageFile> just_named_;
  const PythonModule* foreign_ = nullptr;  // The module by which the run left the wheel.
  bool flags_set_ = false;
  size_t depth_ = 0;
  size_t repeated_calls_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

std::vector<ImportEvent> run_import(PythonModules& modules, const std::string& name, bool calls_functions) {
  ImportRun run(modules);
  run.import(name);
  if (const PythonModule* module = calls_functions ? modules.find(name) : nullptr) run.call_functions_of(*module);
  return std::move(run).events();
}

}  // namespace truewheel
