#include "bundler/audit/symbols.h"

#include <tuple>

#include "base/text/text.h"
#include "bundler/abi/release_table.h"

namespace truewheel {
namespace {

struct Diagnosis {
  std::string which;  // The end of "`file` uses `symbol`, which".
  std::string remedy;
};

std::string remedy_for_other_release(const LoadNode& library) {
  if (library.distribution == nullptr) return "Ship the build of the library that the file was linked against.";
  return fmt::format(
      "It was built for another release of {0}. Build it against {0} {1}, or require that other release.",
      library.distribution->name, library.distribution->version);
}

Diagnosis diagnose_string_abi(const std::string& symbol, const LoadNode& library) {
  const bool is_new = has_new_string_abi(symbol);
  return {
      fmt::format("{} has only for the other `std::string` ABI: the file has the {} one (_GLIBCXX_USE_CXX11_ABI={:d})",
                  library.label(), is_new ? "new" : "old", is_new),
      fmt::format("Compile the file with `-D_GLIBCXX_USE_CXX11_ABI={:d}`, as the library was.", !is_new)};
}

Diagnosis diagnose_unknown(const UnboundImport& unbound) {
  if (!unbound.python.empty() && releases_exporting(unbound.import->name)) {
    return {fmt::format("{} lacks", unbound.python), "Compile it with the headers of the Python that it is for."};
  }
  std::vector<std::string> libraries;
  for (const LoadNode* need : unbound.user->needs) {
    if (need->elf != nullptr) libraries.push_back(need->name);
  }
  constexpr size_t most_named = 3;
  const bool are_named = !libraries.empty() && libraries.size() <= most_named;
  const std::string needs = are_named ? join_quoted(libraries) + " or any other library" : "any library";
  return {
      fmt::format("is not in {}{} that it loads", unbound.root->binary->is_started() ? "" : "Python, nor in ", needs),
      "A library was never linked, a source file was left out, or a library is older than its header. "
      "Link with `-Wl,--unresolved-symbols=report-all` to have the linker list such symbols."};
}

Diagnosis diagnose(const SymbolVerdict& verdict) {
  const auto& [kind, library, detail] = verdict.cause;
  const std::string label = library != nullptr ? library->label() : "`" + detail + "`";
  switch (kind) {
    case SymbolCause::Kind::glibc_only:
      return {"glibc has and musl lacks", "Build the file, and all that is linked into it, for musl."};
    case SymbolCause::Kind::version:
      return {detail.empty() ? label + " lacks" : fmt::format("{} has only in the version `{}`", label, detail),
              remedy_for_other_release(*library)};
    case SymbolCause::Kind::string_abi:
      return diagnose_string_abi(verdict.unbound.import->name, *library);
    case SymbolCause::Kind::never_linked:
      return {fmt::format("is in {}, a library that it never linked", label),
              "Link that library, after the object files on the linker's command line."};
    case SymbolCause::Kind::signature:
      return {fmt::format("{} has only with another signature; the nearest is `{}`", label, readable_symbol(detail)),
              remedy_for_other_release(*library)};
    case SymbolCause::Kind::linkage:
      return {fmt::format("{} has only with {} linkage, as `{}`", label, is_mangled(detail) ? "C++" : "C",
                          readable_symbol(detail)),
              "Declare it `extern \"C\"` in both files, or in neither."};
    case SymbolCause::Kind::namespace_owner:
      if (library == verdict.unbound.user) break;
      return {fmt::format("{} lacks, though it has the rest of `{}`", label, detail),
              remedy_for_other_release(*library)};
    case SymbolCause::Kind::unknown:
      break;
  }
  return diagnose_unknown(verdict.unbound);
}

std::string symbol_text(const UnboundImport& unbound, Libc libc) {
  const VersionNeed* version = version_asked(*unbound.user->elf, *unbound.import, libc);
  return readable_symbol(unbound.import->name) + (version != nullptr ? "@" + version->version : "");
}

/// `verdicts` have one file, one kind and one reason.
void add_symbol_note(const std::vector<const SymbolVerdict*>& verdicts, Libc libc, Findings& findings) {
  const auto& [unbound, cause, kind, reason] = *verdicts.front();
  const std::string& member = unbound.user->path;
  const std::string example = "`" + symbol_text(unbound, libc) + "`";
  const std::string symbols =
      verdicts.size() == 1 ? example : fmt::format("{} symbols, such as {},", verdicts.size(), example);
  if (kind == SymbolVerdict::Kind::bound_earlier) {
    findings
        .add(FindingCode::symbol_unproven, member,
             fmt::format("`{}` uses {} without linking a library for that, and loads only once {}", member, symbols,
                         reason),
             {reason})
        .remedy = "It loads only in that order. Linking the library makes the order needless.";
  } else {
    findings.add(FindingCode::symbol_unproven, member,
                 fmt::format("`{}` uses {} that could not be bound, but {}", member, symbols, reason), {reason});
  }
}

}  // namespace

void audit_symbols(const WheelContents& wheel, LoadGraph& graph, ImportOrder& order, Findings& findings) {
  const Libc libc = graph.resolution().target.libc;
  const std::vector<SymbolVerdict> verdicts = judge_symbols(wheel, graph, order);
  std::map<std::pair<std::string_view, std::string_view>, std::vector<const SymbolVerdict*>> notes;
  for (const SymbolVerdict& verdict : verdicts) {
    if (verdict.kind == SymbolVerdict::Kind::missing) {
      findings.add(missing_symbol_finding(verdict, libc));
    } else if (verdict.kind != SymbolVerdict::Kind::reported_otherwise) {
      notes[{verdict.unbound.user->path, verdict.reason}].push_back(&verdict);
    }
  }
  for (const auto& [place, alike] : notes) add_symbol_note(alike, libc, findings);
}

Finding missing_symbol_finding(const SymbolVerdict& verdict, Libc libc) {
  const auto& [user, import, root, python] = verdict.unbound;
  const auto& [kind, library, detail] = verdict.cause;
  const auto [which, remedy] = diagnose(verdict);
  const std::string symbol = symbol_text(verdict.unbound, libc);
  const std::string loader = root == user ? "" : fmt::format(", which `{}` loads,", root->path);
  return {.code = FindingCode::symbol_missing,
          .member = user->path,
          .message = fmt::format("`{}`{} uses `{}`, which {}", user->path, loader, symbol, which),
          .remedy = remedy,
          .subjects = {symbol},
          .cause = fmt::format("{} {}", static_cast<int>(kind), library != nullptr ? library->path : detail)};
}

}  // namespace truewheel
