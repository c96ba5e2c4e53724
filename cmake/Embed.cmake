# embed_text(<target> <output> <file>...)
#
# Writes embedded/<output> for `#include`: one `{"<file name without suffix>", "<text>"},` initialiser per file.
# Data that is compiled in cannot go missing or out of step with the executable.
function(embed_text target output)
  set(initialisers "")
  foreach(path IN LISTS ARGN)
    cmake_path(GET path STEM LAST_ONLY name)
    file(READ "${path}" text)
    string(APPEND initialisers "{\"${name}\", R\"embedded(${text})embedded\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  endforeach()
  set(destination "${PROJECT_BINARY_DIR}/generated/embedded/${output}")
  file(WRITE "${destination}.new" "${initialisers}")
  file(COPY_FILE "${destination}.new" "${destination}" ONLY_IF_DIFFERENT)
  target_include_directories(${target} PRIVATE "${PROJECT_BINARY_DIR}/generated")
endfunction()
