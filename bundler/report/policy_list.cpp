#include "bundler/report/policy_list.h"

#include "base/json/json.h"
#include "base/text/text.h"
#include "bundler/policy/policy.h"

namespace truewheel {

std::string policy_list(OutputFormat format) {
  Json list = Json::array();
  std::string text;
  for (const Architecture& architecture : architectures()) {
    for (const Libc libc : {Libc::glibc, Libc::musl}) {
      for (const Policy& policy : policies_for(architecture, libc)) {
        text += policy.name + (policy.aliases.empty() ? "" : " (" + join(policy.aliases, ", ") + ")") + "\n";
        list.push_back({{"name", policy.name},
                        {"aliases", policy.aliases},
                        {"libc", libc_name(libc)},
                        {"architecture", architecture.name},
                        {"libraries", policy.libraries},
                        {"versions", policy.versions},
                        {"barred_symbols", policy.barred_symbols}});
      }
    }
  }
  return format == OutputFormat::json ? json_text(list) : text;
}

}  // namespace truewheel
