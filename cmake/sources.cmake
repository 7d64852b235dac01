# Handles the source files that a target does not compile like its others.

# yoke_compile_alone(SOURCES ... OPTIONS ...) compiles each source as a unit of its own, with further options.
function(yoke_compile_alone)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "SOURCES;OPTIONS")
  set_source_files_properties(${arg_SOURCES} PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS "${arg_OPTIONS}")
endfunction()

# yoke_add_stand_in(TARGET SOURCE UNLESS HAS_FEATURE) adds a source that takes the place of an optional feature.
# Where the build has the feature, the source gets a target that is never built, so that editors and clang-tidy see it.
function(yoke_add_stand_in target source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "UNLESS" "")
  if(NOT arg_UNLESS)
    target_sources(${target} PRIVATE ${source})
    return()
  endif()
  cmake_path(GET source STEM name)
  add_library(${target}_${name} OBJECT EXCLUDE_FROM_ALL ${source})
  target_include_directories(${target}_${name} PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
endfunction()
