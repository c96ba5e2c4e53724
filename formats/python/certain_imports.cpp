#include "formats/python/certain_imports.h"

#include <algorithm>
#include <vector>

#include "base/text/text.h"
#include "formats/python/import_statement.h"

namespace truewheel {
namespace {

/// What holds once some statements have run.
struct Certainty {
  std::set<std::string> imports;
  bool raises = false;

  void append(Certainty later) {
    imports.merge(later.imports);
    raises = raises || later.raises;
  }
};

enum class Catches { no, maybe, yes };

/// One head of a compound statement, with its block.
struct Clause {
  std::string_view keyword;
  bool is_followed = true;  // False when its block tells nothing, as a function's does.
  Catches catches = Catches::no;
  Certainty block;
};

Catches catches_of(std::span<const SourceToken> head, ImportFailure failure) {
  Catches catches = head.size() == 1 ? Catches::yes : Catches::no;
  for (const SourceToken& token : head.subspan(1)) {
    if (token.is("as")) break;
    if (token.kind != SourceToken::Kind::word) continue;
    if (token.value.ends_with("ImportError") || token.is("Exception") || token.is("BaseException")) return Catches::yes;
    if (token.is("ModuleNotFoundError") && failure == ImportFailure::not_found) return Catches::yes;
    if (!token.value.ends_with("Error") && !token.is("KeyboardInterrupt")) catches = Catches::maybe;
  }
  return catches;
}

bool is_worth_following(std::span<const SourceToken> head) {
  constexpr std::string_view keywords[] = {"if", "elif", "else", "try", "except", "finally", "class"};
  constexpr std::string_view swallowing_nothing[] = {"catch_warnings", "open"};
  if (!head[0].is("with")) return contains(keywords, head[0].value);
  const auto call = std::ranges::find(head, "(", &SourceToken::value);
  const auto parts_managers = [](const SourceToken& token) { return token.depth == 0 && token.is(","); };
  return contains(swallowing_nothing, std::prev(call)->value) && std::ranges::none_of(head, parts_managers);
}

bool stops_the_import(std::span<const SourceToken> statement) {
  return statement[0].is("raise") || (statement.size() > 2 && statement[0].is("sys") && statement[2].is("exit"));
}

class CertaintyReader {
 public:
  CertaintyReader(const std::string& package, ImportFailure failure) : package_(package), failure_(failure) {}

  void read(const Statement& statement) {
    constexpr std::string_view continuations[] = {"elif", "else", "except", "finally"};
    while (levels_.size() > 1 && statement.indent <= levels_.back().indent) close_level();
    Level& level = levels_.back();
    if (!level.clause.is_followed) return;
    const std::span<const SourceToken> tokens = statement.tokens;
    if (!statement.is_head || !contains(continuations, tokens[0].value)) settle(level);
    if (statement.is_head) {
      const Catches catches = tokens[0].is("except") ? catches_of(tokens, failure_) : Catches::no;
      levels_.push_back({statement.indent, {tokens[0].value, is_worth_following(tokens), catches}});
      return;
    }
    level.clause.block.append({.raises = stops_the_import(tokens)});
    for (const std::string& name : modules_imported_by(tokens)) {
      level.clause.block.imports.insert(absolute_module_name(name, package_));
    }
  }

  std::set<std::string> finish() {
    while (levels_.size() > 1) close_level();
    settle(levels_.back());
    return std::move(levels_.back().clause.block.imports);
  }

 private:
  struct Level {
    size_t indent = 0;
    Clause clause;
    std::vector<Clause> unsettled;  // Of the last compound statement in its block, which may yet go on.
  };

  void close_level() {
    settle(levels_.back());
    Clause clause = std::move(levels_.back().clause);
    levels_.pop_back();
    levels_.back().unsettled.push_back(std::move(clause));
  }

  void settle(Level& level) const {
    if (level.unsettled.empty()) return;
    const std::string_view keyword = level.unsettled.front().keyword;
    if (keyword == "if") level.clause.block.append(after_if(level.unsettled));
    if (keyword == "try") level.clause.block.append(after_try(level.unsettled));
    if (keyword == "with" || keyword == "class") level.clause.block.append(std::move(level.unsettled.front().block));
    level.unsettled.clear();
  }

  Certainty after_if(const std::vector<Clause>& clauses) const {
    if (clauses.back().keyword != "else") return {};
    Certainty common{.raises = true};
    for (const Clause& clause : clauses) common = after_either(std::move(common), clause.block);
    return common;
  }

  Certainty after_try(const std::vector<Clause>& clauses) const {
    Certainty tried = clauses.front().block;
    Certainty handled{.raises = true};  // By whichever handler.
    Certainty afterwards;
    bool is_caught = false;
    for (const Clause& clause : clauses) {
      if (clause.keyword == "else") afterwards.append(after_either(clause.block, handled));
      if (clause.keyword == "finally") afterwards.append(clause.block);
      if (clause.keyword != "except") continue;
      handled = after_either(std::move(handled), clause.block);
      if (!is_caught && clause.catches != Catches::no && !clause.block.raises) {
        std::erase_if(tried.imports, [&](const std::string& name) { return !is_tried_again(name, clause.block); });
      }
      is_caught = is_caught || clause.catches == Catches::yes;
    }
    tried.raises = tried.raises && handled.raises;
    tried.append(std::move(afterwards));
    return tried;
  }

  Certainty after_either(Certainty one, const Certainty& other) const {
    if (one.raises) return other;
    if (other.raises) return one;
    Certainty common;
    for (const std::string& name : one.imports) {
      if (other.imports.contains(name)) common.imports.insert(name);
      if (other.imports.contains(other_spelling(name))) common.imports.insert({name, other_spelling(name)});
    }
    return common;
  }

  /// A handler that imports a public name from the top may well get another distribution's module.
  bool is_tried_again(const std::string& name, const Certainty& handler) const {
    return handler.imports.contains(name) ||
           (has_text("." + name, "._") && handler.imports.contains(other_spelling(name)));
  }

  /// A file that also runs outside its package, as SWIG's do, imports both `demo._core` and `_core`.
  std::string other_spelling(const std::string& name) const {
    return name.starts_with(package_ + ".") ? name.substr(package_.size() + 1) : package_ + "." + name;
  }

  const std::string& package_;
  const ImportFailure failure_;
  std::vector<Level> levels_ = std::vector<Level>(1);
};

}  // namespace

std::set<std::string> certain_imports(std::string_view source, const std::string& package, ImportFailure failure) {
  CertaintyReader reader(package, failure);
  for_each_statement(source, [&](const Statement& statement) { reader.read(statement); });
  return reader.finish();
}

}  // namespace truewheel
