# The shared libraries that users link.

include(GNUInstallDirs)

# yoke_publish(TARGET NAMESPACE NAMES...) versions and installs a shared library. It exports the functions of yoke.h and
# the named classes and functions, and nothing else.
function(yoke_publish target namespace)
  set(patterns "")
  foreach(name ${ARGN})
    if(name MATCHES "([A-Z][A-Za-z]*)$")  # a class: its constructors and other members, but no class within it
      string(APPEND patterns "    ${namespace}::${name}::${CMAKE_MATCH_1}*; ${namespace}::${name}::[!A-Z]*;\n"
                             "    vtable?for?${namespace}::${name}; typeinfo?for?${namespace}::${name};\n")
    else()
      string(APPEND patterns "    ${namespace}::${name}[!_a-z0-9]*;\n")
    endif()
  endforeach()
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "{\nglobal:\n  yoke_*;\n  extern \"C++\" {\n${patterns}  };\nlocal: *;\n};\n")
  target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  set_target_properties(${target} PROPERTIES
    LINK_DEPENDS ${script} SOVERSION ${PROJECT_VERSION_MAJOR} BUILD_RPATH $ORIGIN INSTALL_RPATH $ORIGIN)
  if(NOT SKBUILD)  # a wheel has no links, so it would hold each name as a copy
    set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION})
    set(link_name "")
  else()
    set(link_name NAMELINK_SKIP)
  endif()
  install(TARGETS ${target} EXPORT yoke LIBRARY ${link_name} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

# yoke_add_workload(NAME SOURCES ... [LIBRARIES ...]) makes the static library yoke_NAME for each variant, of the objects
# yoke_NAME_host and the device code in kernels/cuda/launches.cu. Tests that call kernels directly also link
# yoke_NAME_internals. Highway compiles the sources that end in simd.cpp once for each instruction set.
function(yoke_add_workload name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  if(NOT YOKE_HAS_CUDA)
    list(APPEND arg_SOURCES kernels/cuda/without_toolkit.cpp)
  endif()
  add_library(yoke_${name}_internals INTERFACE)
  target_include_directories(yoke_${name}_internals INTERFACE include .)
  target_link_libraries(yoke_${name}_internals INTERFACE PkgConfig::highway ${arg_LIBRARIES})
  add_library(yoke_${name}_host OBJECT ${arg_SOURCES})
  target_link_libraries(yoke_${name}_host PUBLIC yoke_api fmt::fmt yoke_${name}_internals)

  list(FILTER arg_SOURCES INCLUDE REGEX "simd\\.cpp$")
  set_source_files_properties(${arg_SOURCES} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "${YOKE_SIMD_OPTIONS}")

  foreach(variant ${YOKE_VARIANTS})
    yoke_variant_suffix(${variant})
    add_library(yoke_${name}${suffix} STATIC)
    target_include_directories(yoke_${name}${suffix} PUBLIC include)
    target_link_libraries(yoke_${name}${suffix} PUBLIC yoke${suffix} PRIVATE yoke_${name}_host)
    yoke_add_device_code(yoke_${name}${suffix} ${variant} kernels/cuda/launches.cu)
  endforeach()
endfunction()

# yoke_publish_workload(NAME ARCHIVES ... EXPORTS ...) makes yoke::NAME from the static libraries that tests link.
function(yoke_publish_workload name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "ARCHIVES;EXPORTS")
  set(target yoke_${name}_shared)
  set(nothing ${PROJECT_BINARY_DIR}/nothing.cpp)  # CMake wants a source
  file(CONFIGURE OUTPUT ${nothing} CONTENT "")
  add_library(${target} SHARED ${nothing})
  add_library(yoke::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME yoke-${name} EXPORT_NAME ${name})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(${target} PUBLIC yoke PRIVATE ${arg_ARCHIVES})
  foreach(archive ${arg_ARCHIVES})
    set_property(TARGET ${target} PROPERTY LINK_LIBRARY_OVERRIDE_${archive} WHOLE_ARCHIVE)
  endforeach()
  yoke_publish(${target} yoke::${name} ${arg_EXPORTS})
  install(DIRECTORY include/yoke TYPE INCLUDE)
endfunction()
