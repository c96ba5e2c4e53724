// What the process holds already when one of a wheel's binaries is opened.
//
// The loader does not search for a name that is loaded. So `vision/_C.so` needs no path to `libc10.so`, provided that
// `vision/__init__.py` imports torch before it opens that file. The ways to a binary are taken to be:
//   1. importing the packages that hold it, if that opens it;
//   2. else each module of the wheel that imports or opens it, tests apart;
//   3. else each binary of the wheel that names it for `dlopen`;
//   4. else anything, once those packages are imported.
#pragma once

#include "bundler/process/import_run.h"
#include "bundler/process/load_graph.h"

namespace truewheel {

/// A library that is in the process already when a binary is opened.
struct EarlierLoad {
  const LoadNode* library;
  std::string cause;       // For messages: "importing `torch`".
  bool by_path = false;    // Not as another's need, so only its SONAME is known to the loader.
  bool is_global = false;  // Its symbols may serve all that is opened later.

  /// Whether the loader gives it to a later need of that name.
  bool answers(const std::string& name, Libc libc) const;
};

struct Arrival {
  enum class Opener { unknown, python, binary };

  Opener opener = Opener::unknown;
  std::vector<EarlierLoad> loaded;  // On every way.
  /// Why the process may hold global symbols that were not seen, as a clause; or empty.
  std::string unseen_symbols;
};

/// It reads Python files, so ask only when the answer matters. It points into its arguments.
class ImportOrder {
 public:
  ImportOrder(const WheelContents& wheel, const MemberAccess& access, LoadGraph& graph,
              const std::optional<std::vector<Distribution>>& installed)
      : wheel_(wheel), installed_(installed), graph_(graph), modules_(wheel, access, installed) {}

  /// `root` is one of `Resolution::roots`. A program starts with nothing.
  const Arrival& arrival_of(const Binary& root);
  const std::vector<EarlierLoad>& loaded_before(const Binary& root) { return arrival_of(root).loaded; }
  /// The same; but in a large package, only what the first files load. That spares reading all of torch.
  std::vector<EarlierLoad> loaded_early(const Binary& root);

 private:
  std::vector<Arrival> ways_to(const Binary& root);
  std::vector<Arrival> ways_from_importers(const Binary& root);
  std::vector<Arrival> ways_from_binaries(const Binary& root, const Arrival& after_packages);
  Arrival arrival_after(const std::vector<ImportEvent>& events, const Binary& root);
  const std::vector<ImportEvent>& events_of(const std::string& module, RunLength length);
  std::string unseen_symbols_after(const ImportEvent& event);
  const LoadNode* node_of(const PackageFile& file);

  const WheelContents& wheel_;
  const std::optional<std::vector<Distribution>>& installed_;
  LoadGraph& graph_;
  PythonModules modules_;
  std::map<std::pair<std::string, RunLength>, std::vector<ImportEvent>> runs_;
  std::unordered_map<const Binary*, Arrival> arrivals_;
  std::optional<bool> has_unread_requirement_;
};

}  // namespace truewheel
