#include "base/log/log.h"
#include "bundler/policy/policy.h"
#include "base/json/json.h"
#include "base/text/text.h"
#include "cli/commands/commands.h"

namespace truewheel {
namespace {

ExitStatus run_policies(const Arguments& arguments) {
  Json list = Json::array();
  std::string text;
  for (const Architecture& architecture : architectures()) {
    for (const Libc libc : {Libc::glibc, Libc::musl}) {
      for (const Policy& policy : policies_for(architecture, libc)) {
        text += policy.name + (policy.aliases.empty() ? "" : " (" + join(policy.aliases, ", ") + ")") + "\n";
        list.push_back({{"name", policy.name},
                        {"aliases", policy.aliases},
                        {"libc", libc == Libc::musl ? "musl" : "glibc"},
                        {"architecture", architecture.name},
                        {"libraries", policy.libraries},
                        {"versions", policy.versions},
                        {"barred_symbols", policy.barred_symbols}});
      }
    }
  }
  print_data(arguments.has("--json") ? json_text(list) : text);
  return ExitStatus::done;
}

}  // namespace

Command policies_command() {
  return {.name = "policies",
          .summary = "List the platform tags that `--plat` takes.",
          .examples = {"truewheel policies"},
          .options = {{"--json", "", "Also print the libraries and symbol versions that each allows"}},
          .run = run_policies};
}

}  // namespace truewheel
