// The readers of Python sources, and that of C++ symbol names. All take any bytes.
// A comment must change nothing, and a C name must stay as it is.
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "formats/elf/mangling.h"
#include "formats/python/certain_imports.h"
#include "formats/python/source_marks.h"
#include "formats/python/source_outline.h"
#include "tests/fuzz/fuzz.h"

namespace truewheel {
namespace {

void try_source(std::string_view source) {
  const SourceOutline outline = outline_of(source);
  for (const SourceStep& step : outline.on_import) {
    require(step.kind != SourceStep::Kind::text || outline.opens_libraries, "only an opener has literals");
  }
  if (source.starts_with("\xEF\xBB\xBF")) return;
  require(outline_of("# a comment\n" + std::string(source)).on_import == outline.on_import, "comments do nothing");
}

void try_certain_imports(std::string_view source) {
  certain_imports(source, "a.b", ImportFailure::not_found);
  require(certain_imports("import first\n" + std::string(source), "a.b", ImportFailure::not_loaded).contains("first"),
          "nothing that follows an import makes it optional");
}

void try_marks(std::string_view source) {
  const std::string marked = with_marked_lines(source, "x = " + python_literal(source.substr(0, 20)) + "\n");
  with_marked_lines(marked, "");
  marked_lines(marked);
  only_declares_namespace(source);
  checked_bytecode(std::string(source));
  require(marked.size() > source.size() || has_text(source, ";") || has_text(source, "truewheel"),
          "marking removes nothing");
  require(is_ascii(python_literal(source)), "a literal is ASCII");
}

void try_symbol(std::string_view symbol) {
  const QualifiedName name = qualified_name(symbol);
  require(name.text.starts_with(name.top_namespace()), "a name starts with its namespace");
  require(readable_symbol(symbol) == symbol || is_mangled(symbol), "a C name stays as it is");
}

}  // namespace

void fuzz(std::string_view input) {
  try_source(input);
  try_certain_imports(input);
  try_marks(input);
  try_symbol(input);
}

}  // namespace truewheel
