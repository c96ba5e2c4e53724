#include "formats/python/source_outline.h"

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>

#include "base/text/text.h"
#include "formats/python/import_statement.h"

namespace truewheel {
namespace {

using SourceTokens = std::span<const SourceToken>;

bool mentions(SourceTokens tokens, std::string_view word) {
  return std::ranges::any_of(tokens, [&](const SourceToken& token) { return token.is(word); });
}

bool is_dlopen_wrapper(std::string_view function) {
  return function == "CDLL" || function == "PyDLL" || function == "dlopen";
}

bool is_named_as_opener(std::string_view function) {
  return is_dlopen_wrapper(function) ||
         (has_text(function, "oad") && (has_text(function, "lib") || has_text(function, "Lib")));
}

bool could_name_library(std::string_view text) {
  constexpr size_t longest_path = 300;
  return !text.empty() && text.size() <= longest_path && text.find_first_of(" \n") == std::string_view::npos;
}

/// Whether a word in it suggests that a literal such as `"core"` is a library's name, and no logger's or attribute's.
bool speaks_of_libraries(SourceTokens tokens) {
  return std::ranges::any_of(tokens, [](const SourceToken& token) {
    constexpr std::string_view parts[] = {"lib", "load", "path", "ext", "dll", "open"};
    if (token.kind != SourceToken::Kind::word || token.is("importlib")) return false;
    const std::string word = lowercase(token.value);
    return word == "for" || std::ranges::any_of(parts, [&](std::string_view part) { return has_text(word, part); });
  });
}

/// `call` starts at the function's name. A second argument is the mode, unless its keyword says otherwise.
bool has_mode_argument(SourceTokens call) {
  for (size_t at = 2; at + 2 < call.size() && call[at].depth > call[0].depth; ++at) {
    if (call[at].depth != call[0].depth + 1 || !call[at].is(",") || call[at + 1].is(")")) continue;
    if (!call[at + 2].is("=") || call[at + 1].is("mode") || call[at + 1].is("flags")) return true;
  }
  return false;
}

bool is_for_other_system(SourceTokens head) {
  constexpr std::string_view others[] = {"win32", "win", "nt", "Windows", "cygwin", "darwin", "Darwin"};
  bool names_other = false;
  for (const SourceToken& token : head) {
    if (token.kind != SourceToken::Kind::text) continue;
    if (!contains(others, token.value)) return false;
    names_other = true;
  }
  return names_other;
}

bool is_never_imported(SourceTokens head) {
  if (!head[0].is("if") && !head[0].is("elif")) return false;
  if (mentions(head, "not") || mentions(head, "or") || mentions(head, "!")) return false;
  return head.back().is("TYPE_CHECKING") || (mentions(head, "__name__") && head.back().value == "__main__") ||
         is_for_other_system(head);
}

bool is_opt_in(SourceTokens head) {
  return head[0].is("if") && (mentions(head, "getenv") || mentions(head, "environ")) && !mentions(head, "not") &&
         !mentions(head, "None") && !mentions(head, ",");
}

class Outliner {
 public:
  explicit Outliner(std::string_view source)
      : may_open_libraries_(std::ranges::any_of(std::array{"DLL(", "dlopen", "oad"},
                                                [&](const char* part) { return has_text(source, part); })) {}

  void read(const Statement& statement) {
    while (blocks_.size() > 1 && statement.indent <= blocks_.back().indent) blocks_.pop_back();
    const SourceTokens tokens = statement.tokens.subspan(statement.tokens[0].is("async") ? 1 : 0);
    if (tokens.empty()) return;
    const bool is_definition = tokens[0].is("def") && tokens.size() > 1;
    if (!blocks_.back().is_skipped && !is_definition) read_steps(tokens);
    if (!statement.is_head) return;
    Block block = blocks_.back();
    block.indent = statement.indent;
    block.is_skipped = block.is_skipped || is_never_imported(tokens);
    block.is_opt_in = block.is_opt_in || is_opt_in(tokens);
    if (tokens[0].is("class") && tokens.size() > 1) block.class_name = tokens[1].value;
    if (is_definition) {
      const bool runs_on_creation = tokens[1].is("__init__") || tokens[1].is("__enter__");
      block.body = body_named(runs_on_creation ? block.class_name : tokens[1].value);
    }
    blocks_.push_back(block);
  }

  SourceOutline outline() const {
    SourceOutline result{.on_import = kept_steps(bodies_[0]), .opens_libraries = opens_libraries_};
    for (const Body& body : std::span(bodies_).subspan(1)) {
      result.functions.push_back({std::string(body.name), kept_steps(body)});
    }
    return result;
  }

 private:
  /// Most are dropped once the whole file is known, so they only point into the source.
  struct Draft {
    SourceStep::Kind kind;
    std::string_view value;
    size_t import = 0;  // For an import, its place in `imports_`.
  };

  struct Body {
    std::string_view name;
    std::vector<Draft> drafts;
  };

  struct Block {
    size_t indent = 0;
    size_t body = 0;
    bool is_skipped = false;
    bool is_opt_in = false;
    std::string_view class_name;
  };

  size_t body_named(std::string_view name) {
    const auto [known, is_new] = body_by_name_.try_emplace(name, bodies_.size());
    if (is_new) bodies_.push_back({name});
    return known->second;
  }

  void add(Draft draft) { bodies_[blocks_.back().body].drafts.push_back(draft); }

  void add_import(std::string name) {
    add({SourceStep::Kind::import, {}, imports_.size()});
    imports_.push_back(std::move(name));
  }

  void read_steps(SourceTokens tokens) {
    std::vector<std::string> modules = modules_imported_by(tokens);
    if (modules.empty()) read_expression(tokens);
    for (std::string& name : modules) add_import(std::move(name));
  }

  /// Arguments come before the call that takes them.
  void read_expression(SourceTokens tokens) {
    if (may_open_libraries_) read_literals(tokens);
    for (size_t at = tokens.size() - 1; at-- > 0;) {
      constexpr size_t longest_call = 200;
      if (tokens[at].kind != SourceToken::Kind::word || !tokens[at + 1].is("(")) continue;
      read_call(tokens.subspan(at, std::min(longest_call, tokens.size() - at)));
    }
  }

  void read_literals(SourceTokens tokens) {
    std::optional<bool> is_about_libraries;
    for (const SourceToken& token : tokens) {
      if (token.kind != SourceToken::Kind::text || !could_name_library(token.value)) continue;
      const bool is_plain = has_text(token.value, ".so") || has_text(token.value, "lib");
      if (!is_plain && !is_about_libraries) is_about_libraries = speaks_of_libraries(tokens);
      if (is_plain || *is_about_libraries) add({SourceStep::Kind::text, token.value});
    }
  }

  void read_call(SourceTokens call) {
    const std::string_view function = call[0].value;
    if (function == "import_module" || function == "__import__") {
      if (call.size() > 2 && call[2].kind == SourceToken::Kind::text) add_import(std::string(call[2].value));
    } else if (function == "setdlopenflags") {
      if (!blocks_.back().is_opt_in) add({SourceStep::Kind::set_flags, function});
    } else if (function == "dlopen" && mentions(call, "RTLD_LAZY") && !mentions(call, "RTLD_GLOBAL")) {
      return;  // Unlike ctypes, cffi then really leaves functions unbound.
    } else if (is_named_as_opener(function)) {
      const bool has_mode = is_dlopen_wrapper(function) && has_mode_argument(call) && !mentions(call, "RTLD_LOCAL");
      const bool is_global = has_mode || mentions(call, "RTLD_GLOBAL");
      add({is_global ? SourceStep::Kind::open_global : SourceStep::Kind::open, function});
      opens_libraries_ = true;
    } else {
      add({SourceStep::Kind::call, function});
    }
  }

  std::vector<SourceStep> kept_steps(const Body& body) const {
    std::vector<SourceStep> steps;
    for (const auto& [kind, value, import] : body.drafts) {
      if (kind == SourceStep::Kind::call && &body != bodies_.data() && !body_by_name_.contains(value)) continue;
      if (kind == SourceStep::Kind::text && !opens_libraries_) continue;
      steps.push_back({kind, kind == SourceStep::Kind::import ? imports_[import] : std::string(value)});
    }
    return steps;
  }

  std::vector<Block> blocks_ = std::vector<Block>(1);
  std::vector<Body> bodies_ = std::vector<Body>(1);  // The first is the file's own.
  std::unordered_map<std::string_view, size_t> body_by_name_;
  std::vector<std::string> imports_;
  const bool may_open_libraries_;  // A quick test, which spares most files the work on literals.
  bool opens_libraries_ = false;
};

}  // namespace

SourceOutline outline_of(std::string_view source) {
  Outliner outliner(source);
  for_each_statement(source, [&](const Statement& statement) { outliner.read(statement); });
  return outliner.outline();
}

}  // namespace truewheel
