# The project's own build of its libraries is not instrumented, and may be another compiler's. So
# this writes their sources and flags to a refrace.json, and refrace compiles them for each profile.

# Adds NAME_catalogue, which writes that file, and sets `target` to the entry in it. `kind` is
# ADAPTER, or SOURCES for a test.
function(refrace_add_entry name kind sources libraries flags)
  # Never built. CMake works out its flags, and shows them to editors.
  set(adapter ${name}_adapter)
  add_library(${adapter} OBJECT EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(${adapter} PRIVATE ${libraries})
  if(kind STREQUAL "ADAPTER")
    target_link_libraries(${adapter} PRIVATE refrace::api)
    target_compile_features(${adapter} PRIVATE cxx_std_17)
    set(key adapter)
  else()
    set(key test)
    # A project may define NDEBUG for all its targets, and then no `assert` could fail.
    list(PREPEND flags -UNDEBUG)
  endif()
  set_target_properties(${adapter} PROPERTIES REFRACE_FLAGS "${flags}" REFRACE_KEY ${key})

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/refrace-checks/${name}")
  # By the end of the folder, the libraries have all their sources and dependencies.
  cmake_language(EVAL CODE
    "cmake_language(DEFER CALL refrace_describe_adapter [==[${name}]==] [==[${folder}]==])")
  set(target "${folder}/$<CONFIG>/refrace.json:${name}" PARENT_SCOPE)
endfunction()

# Follows `target`'s dependencies. Appends those to rebuild to `rebuilt`, and the rest to `linked`.
# Those of the rest that the project builds go to `awaited` too.
function(refrace_follow target)
  get_property(key TARGET ${target} PROPERTY REFRACE_KEY)
  set(pending ${target})
  while(pending)
    list(POP_FRONT pending item)
    string(REGEX REPLACE "^\\$<(LINK_ONLY|BUILD_INTERFACE|TARGET_OBJECTS):([^<>]*)>$" "\\2" item "${item}")
    if(TARGET "${item}")
      get_property(aliased TARGET ${item} PROPERTY ALIASED_TARGET)
      if(aliased)
        set(item ${aliased})
      endif()
    endif()
    if(item IN_LIST seen OR item MATCHES "^::@")
      continue()
    endif()
    list(APPEND seen "${item}")
    if(NOT TARGET "${item}")
      list(APPEND linked "${item}")
      continue()
    endif()
    foreach(property TYPE IMPORTED SOURCES LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
      unset(${property})
      get_property(${property} TARGET ${item} PROPERTY ${property})
    endforeach()
    list(FILTER SOURCES INCLUDE REGEX "^\\$<TARGET_OBJECTS:")
    list(APPEND pending ${LINK_LIBRARIES} ${INTERFACE_LINK_LIBRARIES} ${SOURCES})
    if(TYPE STREQUAL "INTERFACE_LIBRARY")
      continue()
    elseif(IMPORTED)
      list(APPEND linked "$<TARGET_LINKER_FILE:${item}>")
    elseif(key STREQUAL "test" AND item MATCHES "^g(test|mock)(_main)?$")
      # GoogleTest is not under test, and with the pass its every lock would be a step.
      list(APPEND linked "$<TARGET_LINKER_FILE:${item}>")
      list(APPEND awaited ${item})
    else()
      list(APPEND rebuilt ${item})
    endif()
  endwhile()
  return(PROPAGATE rebuilt linked awaited)
endfunction()

function(refrace_describe_adapter name folder)
  foreach(variable rebuilt linked awaited seen)
    set(${variable} "")
  endforeach()
  refrace_follow(${name}_adapter)
  get_property(flags TARGET ${name}_adapter PROPERTY REFRACE_FLAGS)
  get_property(key TARGET ${name}_adapter PROPERTY REFRACE_KEY)

  # A script that calls functions of WriteCatalogue.cmake, since a generator expression cannot
  # write JSON. There is one for each language, as flags may depend on it.
  set(script "set(linked [==[${linked}]==])\nset(given [==[${flags}]==])\n")
  foreach(library IN LISTS rebuilt)
    foreach(property SOURCE_DIR BINARY_DIR INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS
            COMPILE_FEATURES COMPILE_FLAGS C_STANDARD CXX_STANDARD)
      string(APPEND script "set(${property} [==[$<TARGET_PROPERTY:${library},${property}>]==])\n")
    endforeach()
    get_property(source_dir TARGET ${library} PROPERTY SOURCE_DIR)
    get_property(definitions DIRECTORY "${source_dir}" PROPERTY COMPILE_DEFINITIONS)
    get_directory_property(c_flags DIRECTORY "${source_dir}" DEFINITION CMAKE_C_FLAGS)
    get_directory_property(cxx_flags DIRECTORY "${source_dir}" DEFINITION CMAKE_CXX_FLAGS)
    string(APPEND script
      "list(APPEND COMPILE_DEFINITIONS [==[${definitions}]==])\n"
      "set(C_FLAGS [==[${c_flags}]==])\nset(CXX_FLAGS [==[${cxx_flags}]==])\n"
      "set(SOURCES [==[$<TARGET_GENEX_EVAL:${library},$<TARGET_PROPERTY:${library},SOURCES>>]==])\n"
      "add_library_part()\n")
  endforeach()
  set(folder "${folder}/$<CONFIG>")
  file(GENERATE OUTPUT "${folder}/$<COMPILE_LANGUAGE>.cmake" CONTENT "${script}"
       TARGET ${name}_adapter)

  add_custom_target(${name}_catalogue ALL
    COMMAND "${CMAKE_COMMAND}" -DNAME=${name} -DKEY=${key} "-DFOLDER=${folder}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/WriteCatalogue.cmake"
    VERBATIM)
  # Building the libraries also makes their generated sources and headers.
  list(POP_FRONT rebuilt)
  list(APPEND rebuilt ${awaited})
  if(TARGET refrace_command)
    list(APPEND rebuilt refrace_command)
  endif()
  if(rebuilt)
    add_dependencies(${name}_catalogue ${rebuilt})
  endif()
endfunction()
