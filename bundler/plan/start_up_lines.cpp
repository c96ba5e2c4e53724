#include "bundler/plan/start_up_lines.h"

#include <algorithm>

#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/audit/start_up.h"
#include "bundler/contents/member_places.h"
#include "bundler/manifest/declarations_file.h"
#include "formats/python/installed_path.h"
#include "formats/python/source_marks.h"

namespace truewheel {
namespace {

/// The body of the package that is imported in place of an extension module. The module's file stays where it is.
constexpr std::string_view extension_importer =
    R"(# This package stands before the extension module of the same name, and becomes that module.
import importlib.machinery
import importlib.util
import os
import sys

paths = [os.path.dirname(os.path.abspath(__file__)) + suffix for suffix in importlib.machinery.EXTENSION_SUFFIXES]
path = next(filter(os.path.isfile, paths), None)
if path is None:
    raise ImportError("%s was not built for this Python" % __name__, name=__name__)
spec = importlib.util.spec_from_file_location(__name__, path)
module = sys.modules[__name__] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)
)";

std::string line_for(const StartUpStep& step) {
  const std::string path = fmt::format("os.path.join(site, {})", python_literal(step.path()));
  if (!step.variable.empty()) {
    return fmt::format("    os.environ.setdefault({}, {})\n", python_literal(step.variable), path);
  }
  if (!step.may_fail) return fmt::format("    ctypes.CDLL({})\n", path);
  return fmt::format("    try:\n        ctypes.CDLL({})\n    except OSError:\n        pass\n", path);
}

/// They are a function, so that the module gains no name.
std::string start_up_lines(const std::vector<StartUpStep>& steps, const std::string& member) {
  if (steps.empty()) return "";
  const std::string up = relative_path(installed_folder(member), site_path(""));
  std::string lines = "def _truewheel_start():\n";
  lines += steps.back().variable.empty() ? "    import ctypes, os\n" : "    import os\n";
  lines += fmt::format("    site = os.path.abspath(os.path.join(os.path.dirname(__file__), {}))\n",
                       python_literal(up.empty() ? "." : up));
  for (const StartUpStep& step : steps) lines += line_for(step);
  return lines + "_truewheel_start()\ndel _truewheel_start\n";
}

class StartUpPlanner {
 public:
  StartUpPlanner(const WheelContents& wheel, WheelContents output, const MemberAccess& access, Plan& plan)
      : wheel_(wheel), output_(std::move(output)), access_(planned_access(access, plan)), plan_(plan) {}

  void plan(const Manifest& manifest, Libc libc) {
    read_preloaded_libraries(manifest);
    steps_ = start_up_steps(output_, manifest, libc);
    const std::vector<FirstModule> modules = first_modules(output_, access_);
    for (const StartUpStep& step : steps_) {
      require_possible(step, !modules.empty());
      if (step.stub) plan_stub(step, *step.stub);
    }
    for (const FirstModule& module : modules) plan_module(module);
    problems_.raise_if_any();
  }

 private:
  /// The plan does not tell the SONAME of a library that it adds.
  void read_preloaded_libraries(const Manifest& manifest) {
    for (const LibraryRule& rule : manifest.libraries) {
      const auto added = std::ranges::find(plan_.additions, rule.member, &Addition::member);
      if (!rule.preload || added == plan_.additions.end() || added->file() == nullptr) continue;
      ElfFile elf = read_elf(File::open(added->file()->path));
      if (added->edit.soname) elf.soname = added->edit.soname;
      std::ranges::find(output_.members, rule.member, &Member::name)->elf = std::make_shared<ElfFile>(std::move(elf));
    }
  }

  void require_possible(const StartUpStep& step, bool has_module) {
    const std::string_view key = step.variable.empty() ? "preload" : "variable";
    if (!has_module) problems_.add("`{}` of `{}` needs a module to import, and the wheel has none", key, step.subject);
    if (is_in_site(step.member)) return;
    problems_.add("`{}` cannot serve for `{}`, which is installed outside site-packages; put it inside the package",
                  key, step.member);
  }

  void plan_stub(const StartUpStep& step, const NameStub& stub) {
    if (const Member* held = output_.find(step.member)) {
      if (held->elf && held->elf->soname == stub.soname && held->elf->needed == std::vector{stub.needed}) return;
      problems_.add("`{}` cannot be preloaded: the wheel has another file at `{}`", step.subject, step.member);
      return;
    }
    plan_.additions.push_back(
        text_addition(step.member, name_stub_bytes(stub), fmt::format("it preloads `{}`", step.subject)));
  }

  void plan_module(const FirstModule& module) {
    if (module.kind == FirstModule::Kind::source) {
      plan_source(module.member);
    } else if (steps_.empty()) {
      return;
    } else if (module.kind == FirstModule::Kind::extension) {
      plan_importer(module.member);
    } else {
      problems_.add(
          "`{}` is compiled, so nothing can run before it for `{}`.\nLeave `__init__.py` uncompiled, or declare "
          "neither `variable` nor `preload`.",
          module.member, steps_.front().subject);
    }
  }

  void plan_source(const std::string& member) {
    const std::string source = access_.text(member);
    const std::string text = with_marked_lines(source, start_up_lines(steps_, member));
    if (text == source) return;
    replace(member, text,
            steps_.empty() ? "nothing is left to set or preload" : "it first sets or preloads " + names());
    const std::string cached = join_path(folder_of(member), "__pycache__/" + stem_of(member) + ".");
    for (const Member& other : output_.members) {
      if (!other.name.starts_with(cached) || !other.name.ends_with(".pyc")) continue;
      if (const auto checked = checked_bytecode(access_.text(other.name))) {
        replace(other.name, *checked, "its source changes");
      }
    }
  }

  void plan_importer(const std::string& extension) {
    const std::string member = join_path(folder_of(extension), stem_of(extension) + "/__init__.py");
    if (output_.find(member) != nullptr || output_.find(folder_of(member)) != nullptr) {
      problems_.add("`{}` cannot be added before `{}`: the wheel has another file there", member, extension);
      return;
    }
    const std::string text = with_marked_lines(extension_importer, start_up_lines(steps_, member));
    plan_.additions.push_back(
        text_addition(member, text, fmt::format("it sets or preloads {} for {}", names(), base_name(extension))));
  }

  void replace(const std::string& member, const std::string& text, const std::string& reason) {
    const auto added = std::ranges::find(plan_.additions, member, &Addition::member);
    if (added != plan_.additions.end()) {
      added->content = FromText{text};
      added->size = text.size();
      return;
    }
    const auto original =
        std::ranges::find(wheel_.members, member, [&](const Member& any) { return plan_.renamed(any.name); });
    plan_.edit_text({original->name, text, reason});
  }

  std::string names() const {
    std::vector<std::string> subjects;
    for (const StartUpStep& step : steps_) add_unique(subjects, step.subject);
    return join_quoted(subjects);
  }

  const WheelContents& wheel_;
  WheelContents output_;
  MemberAccess access_;  // To the output.
  Plan& plan_;
  std::vector<StartUpStep> steps_;
  Problems problems_;
};

}  // namespace

void plan_start_up(const WheelContents& wheel, const MemberAccess& access, const std::optional<PlatformTag>& requested,
                   Plan& plan) {
  const std::optional<std::string> declarations = planned_declarations(wheel, plan);
  if (plan.keeps_input || !declarations) return;
  const Manifest manifest = parse_declarations(*declarations);
  const bool had_lines = wheel.declarations && parse_declarations(*wheel.declarations).has_start_up();
  if (!manifest.has_start_up() && !had_lines) return;
  WheelContents output = planned_contents(wheel, plan);
  const Libc libc = target_if_any(output, requested).value_or(Target()).libc;
  StartUpPlanner(wheel, std::move(output), access, plan).plan(manifest, libc);
}

}  // namespace truewheel
