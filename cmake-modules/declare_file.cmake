include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/declarations.cmake")

#[=[
truewheel_declare_file(SOURCE <file-or-folder> DESTINATION <path> [EXECUTABLE] [GPU_ARCHS <target>...]
                       [INCLUDE <glob>...] [EXCLUDE <glob>...] [VARIABLE <name>] [COMPONENT <install-component>])

Declares a program or data that the wheel must carry: a `[[file]]` of the manifest. CMake installs it, and a repair
requires it. The configure stops if it is missing, holds a binary of another architecture, or is a folder with a link
that leads out of it.

  SOURCE       A file, or a folder with all that is in it. CMAKE_SYSROOT is searched as `repair --sysroot` is.
  DESTINATION  The whole new path, name included, relative to the install prefix.
  EXECUTABLE   Sets the execute bit, which `check` then requires.
  GPU_ARCHS    The AMD targets whose kernels are kept. Files that name no target are kept too.
  INCLUDE      Globs of the paths to take, below the folder. One that matches nothing stops the repair.
  EXCLUDE      Globs of the paths to leave, likewise. It wins over INCLUDE.
  VARIABLE     An environment variable that importing the repaired package sets to the installed path.
  COMPONENT    The component that is given to install().

With GPU_ARCHS, INCLUDE or EXCLUDE, CMake installs nothing and the repair makes the copy. A path may not hold `"`, `\`,
`;`, or a `$` before `{` or `<`, which install() would run as code.

For example:

  truewheel_declare_file(SOURCE ${TrueWheel_CUDA_ptxas_EXECUTABLE} DESTINATION pkg/bin/ptxas EXECUTABLE)
#]=]
function(truewheel_declare_file)
  set(caller truewheel_declare_file)
  cmake_parse_arguments(
    PARSE_ARGV 0
    arg
    "EXECUTABLE"
    "SOURCE;DESTINATION;VARIABLE;COMPONENT"
    "GPU_ARCHS;INCLUDE;EXCLUDE"
  )
  _truewheel_check_arguments(${caller} SOURCE DESTINATION)
  _truewheel_check_lists(${caller} "${ARGV}" "GPU_ARCHS;INCLUDE;EXCLUDE")
  if(DEFINED arg_VARIABLE AND NOT arg_VARIABLE MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    _truewheel_message(FATAL_ERROR "${caller}: VARIABLE `${arg_VARIABLE}` is not the name of a variable")
  endif()
  foreach(keyword IN ITEMS SOURCE DESTINATION COMPONENT)
    _truewheel_check_installable(${keyword} "${arg_${keyword}}")
  endforeach()
  _truewheel_path_in_wheel(path_in_wheel ${caller} "${arg_DESTINATION}")

  cmake_path(ABSOLUTE_PATH arg_SOURCE NORMALIZE)
  _truewheel_target_flags(flags)
  _truewheel_run(file sdk file ${flags} -- "${arg_SOURCE}")
  _truewheel_report(${caller} file TRUE FALSE)
  _truewheel_json(source "${file}" real_path)
  _truewheel_check_installable(SOURCE "${source}")
  if(path_in_wheel STREQUAL "" OR (arg_DESTINATION MATCHES "/$" AND NOT IS_DIRECTORY "${source}"))
    _truewheel_message(FATAL_ERROR "${caller}: DESTINATION `${arg_DESTINATION}` must end in the new name")
  endif()
  if(NOT "${arg_INCLUDE}${arg_EXCLUDE}" STREQUAL "" AND NOT IS_DIRECTORY "${source}")
    _truewheel_message(FATAL_ERROR "${caller}: INCLUDE and EXCLUDE need a folder, and `${arg_SOURCE}` is a file")
  endif()

  set(table "[[file]]\n")
  _truewheel_toml_text(source "${source}")
  _truewheel_toml_text(dest "${path_in_wheel}")
  _truewheel_toml_true(executable ${arg_EXECUTABLE})
  _truewheel_toml_text(gpu-archs "${arg_GPU_ARCHS}")
  _truewheel_toml_list(include "${arg_INCLUDE}")
  _truewheel_toml_list(exclude "${arg_EXCLUDE}")
  _truewheel_toml_text(variable "${arg_VARIABLE}")
  _truewheel_declare(${caller} "the file `${path_in_wheel}`" "${table}")
  if(NOT arg_GPU_ARCHS AND "${arg_INCLUDE}${arg_EXCLUDE}" STREQUAL "")
    _truewheel_install_file("${source}" "${arg_DESTINATION}" ${arg_EXECUTABLE} "${arg_COMPONENT}")
  endif()
endfunction()

# install() pastes its arguments into cmake_install.cmake unescaped, where these would be read as code.
function(_truewheel_check_installable keyword text)
  if(text MATCHES [=[["\;]|\$.*[{<]]=])
    string(
      CONCAT problem
      "truewheel_declare_file: ${keyword} `${text}` cannot be installed by CMake.\n"
      "Rename it without double quotes, backslashes, semicolons, or a `$` before `{` or `<`."
    )
    _truewheel_message(FATAL_ERROR "${problem}")
  endif()
endfunction()

function(_truewheel_install_file source destination executable component)
  set(permissions OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
  if(executable)
    list(APPEND permissions OWNER_EXECUTE GROUP_EXECUTE WORLD_EXECUTE)
  endif()
  set(options "")
  if(component)
    set(options COMPONENT "${component}")
  endif()
  if(NOT IS_DIRECTORY "${source}")
    cmake_path(GET destination FILENAME name)
    cmake_path(GET destination PARENT_PATH folder)
    install(FILES "${source}" DESTINATION "./${folder}" RENAME "${name}" PERMISSIONS ${permissions} ${options})
  elseif(executable)
    install(DIRECTORY "${source}/" DESTINATION "${destination}" FILE_PERMISSIONS ${permissions} ${options})
  else()
    install(DIRECTORY "${source}/" DESTINATION "${destination}" USE_SOURCE_PERMISSIONS ${options})
  endif()
endfunction()
