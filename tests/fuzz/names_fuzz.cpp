// The readers of Python sources, and that of C++ symbol names. All take any bytes.
#include "formats/elf/mangling.h"
#include "formats/python/certain_imports.h"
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

void try_symbol(std::string_view symbol) {
  const QualifiedName name = qualified_name(symbol);
  require(name.text.starts_with(name.top_namespace()), "a name starts with its namespace");
  require(readable_symbol(symbol) == symbol || is_mangled(symbol), "a C name stays as it is");
}

}  // namespace

void fuzz(std::string_view input) {
  try_source(input);
  try_certain_imports(input);
  try_symbol(input);
}

}  // namespace truewheel
