# Leads NVRTC, in a build tree, to the builtins of its own wheel.
#
# libnvrtc opens `libnvrtc-builtins.so.<major>.<minor>` by name, so its own search path decides where the loader looks:
#
#   libnvrtc has   in release      the loader tries
#   no path        13.0            the DT_RPATH of those that link it, LD_LIBRARY_PATH, ld.so.cache
#   DT_RUNPATH     11.8 to 13.2    LD_LIBRARY_PATH, its own folder
#   DT_RPATH       13.5            its own folder
#
# So what links NVRTC gets a DT_RPATH in place of the usual DT_RUNPATH, which is not inherited. That also keeps
# LD_LIBRARY_PATH from replacing libnvrtc itself. It cannot help in the second row, where a toolkit of the same release
# on LD_LIBRARY_PATH still wins. Beside such a toolkit the build tree runs a copy of libnvrtc with no path.
#
# Linking the builtins would be simpler, but the installed file would then need them of this one minor release.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/tool.cmake")

# Whether LD_LIBRARY_PATH, or a toolkit that may yet be put on it, has another file of the name of `builtins`.
function(_truewheel_has_rival_builtins out builtins)
  cmake_path(GET builtins FILENAME name)
  file(REAL_PATH "${builtins}" own)
  file(GLOB roots /usr/local/cuda* /opt/cuda)
  string(REPLACE ":" ";" folders "$ENV{LD_LIBRARY_PATH}")
  foreach(root IN LISTS roots ITEMS "$ENV{CUDA_HOME}" "$ENV{CUDA_PATH}" "$ENV{CONDA_PREFIX}")
    list(APPEND folders "${root}/lib64" "${root}/lib")
  endforeach()
  set(${out} FALSE PARENT_SCOPE)
  foreach(folder IN LISTS folders)
    if(EXISTS "${folder}/${name}")
      file(REAL_PATH "${folder}/${name}" other)
      if(NOT other STREQUAL own)
        set(${out} TRUE PARENT_SCOPE)
      endif()
    endif()
  endforeach()
endfunction()

# Fills `folder` with a copy of `nvrtc` that has no search path, and a link to its builtins.
function(_truewheel_copy_nvrtc folder nvrtc builtins)
  cmake_path(GET nvrtc FILENAME soname)
  cmake_path(GET builtins FILENAME builtins_name)
  file(TIMESTAMP "${nvrtc}" time "%s")
  file(SIZE "${nvrtc}" size)
  string(MD5 stamp "${nvrtc} ${time} ${size} ${builtins}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${nvrtc}")
  if(EXISTS "${folder}/${stamp}.stamp" AND EXISTS "${folder}/${soname}")
    return()
  endif()
  file(REMOVE_RECURSE "${folder}")
  file(MAKE_DIRECTORY "${folder}")
  file(COPY_FILE "${nvrtc}" "${folder}/part")
  file(CHMOD "${folder}/part" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
  file(RPATH_REMOVE FILE "${folder}/part")
  file(RENAME "${folder}/part" "${folder}/${soname}")
  file(CREATE_LINK "${builtins}" "${folder}/${builtins_name}" SYMBOLIC)
  file(TOUCH "${folder}/${stamp}.stamp")
endfunction()

# `users` link NVRTC, and `openers` are programs in which it may be opened by name. `folder` has the wheels' libraries.
function(_truewheel_lead_nvrtc_to_builtins cuda folder users openers)
  set(copy "${CMAKE_BINARY_DIR}/truewheel/nvrtc")
  _truewheel_json(nvrtc "${cuda}" components nvrtc library)
  if(nvrtc STREQUAL "")
    return()
  endif()
  set(rpath "")
  set(runpath "")
  file(
    READ_ELF
    "${nvrtc}"
    RPATH
    rpath
    RUNPATH
    runpath
    CAPTURE_ERROR
    ignored
  )
  set(needs_copy FALSE)
  if("${rpath}${runpath}" STREQUAL "")
    list(APPEND users ${openers})
  elseif(NOT "${runpath}" STREQUAL "" AND NOT users STREQUAL "" AND EXISTS "${folder}/libnvrtc-builtins.so")
    file(READ_SYMLINK "${folder}/libnvrtc-builtins.so" builtins)
    _truewheel_has_rival_builtins(needs_copy "${builtins}")
  endif()
  if(needs_copy)
    _truewheel_copy_nvrtc("${copy}" "${nvrtc}" "${builtins}")
    list(PREPEND folder "${copy}")
  else()
    file(REMOVE_RECURSE "${copy}")
  endif()

  foreach(target IN LISTS users)
    get_property(own_folders TARGET ${target} PROPERTY BUILD_RPATH)
    set(folders ${folder} ${own_folders})
    list(REMOVE_DUPLICATES folders)
    set_property(TARGET ${target} PROPERTY BUILD_RPATH "${folders}")
    set_property(TARGET ${target} APPEND PROPERTY LINK_OPTIONS "$<HOST_LINK:LINKER:--disable-new-dtags>")
  endforeach()
endfunction()
