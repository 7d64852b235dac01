# Declares the tools' libraries, and the shared libraries that users link.

include(GNUInstallDirs)

# Raise this in each release that changes the layout of a public C++ type, or drops an exported symbol.
set(YOKE_SOVERSION 1)

# Gives a shared library its version, and installs it.
function(yoke_publish target)
  set(script ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  set_target_properties(${target} PROPERTIES
    LINK_DEPENDS ${script} SOVERSION ${YOKE_SOVERSION} BUILD_RPATH $ORIGIN INSTALL_RPATH $ORIGIN)
  set(link_name "")
  if(SKBUILD)  # a wheel has no links, so it would hold each name as a copy
    set(link_name NAMELINK_SKIP)
  endif()
  install(TARGETS ${target} EXPORT yoke LIBRARY ${link_name} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

# yoke_add_workload(NAME SOURCES ... [LIBRARIES ...]) makes the static library yoke_NAME for each variant. It consists of
# the objects yoke_NAME_host, and of kernels/cuda/launches.cu or else kernels/cuda/without_toolkit.cpp. Tests that call
# kernels directly also link yoke_NAME_internals. Highway compiles each source that ends in simd.cpp once for each
# instruction set.
function(yoke_add_workload name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_library(yoke_${name}_internals INTERFACE)
  target_include_directories(yoke_${name}_internals INTERFACE include .)
  target_link_libraries(yoke_${name}_internals INTERFACE PkgConfig::highway ${arg_LIBRARIES})
  add_library(yoke_${name}_host OBJECT ${arg_SOURCES})
  target_link_libraries(yoke_${name}_host PUBLIC yoke_api fmt::fmt yoke_${name}_internals)
  yoke_precompile(yoke_${name}_host common)

  list(FILTER arg_SOURCES INCLUDE REGEX "simd\\.cpp$")
  yoke_compile_alone(SOURCES ${arg_SOURCES} OPTIONS ${YOKE_SIMD_OPTIONS})

  foreach(variant ${YOKE_VARIANTS})
    yoke_variant_suffix(${variant})
    add_library(yoke_${name}${suffix} STATIC)
    target_include_directories(yoke_${name}${suffix} PUBLIC include)
    target_link_libraries(yoke_${name}${suffix} PUBLIC yoke${suffix} PRIVATE yoke_${name}_host)
    yoke_add_device_code(yoke_${name}${suffix} ${variant} kernels/cuda/launches.cu)
  endforeach()
  yoke_add_stand_in(yoke_${name} kernels/cuda/without_toolkit.cpp UNLESS ${YOKE_HAS_CUDA})
endfunction()

# yoke_publish_workload(NAME ARCHIVES...) makes the shared library yoke::NAME from the static libraries that tests link.
function(yoke_publish_workload name)
  set(target yoke_${name}_shared)
  add_library(${target} SHARED ${YOKE_EMPTY_SOURCE})
  add_library(yoke::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME yoke-${name} EXPORT_NAME ${name})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(${target} PUBLIC yoke PRIVATE ${ARGN})
  if(TARGET yoke_instruction_sets)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:yoke_instruction_sets>)
  endif()
  foreach(archive ${ARGN})
    set_property(TARGET ${target} PROPERTY LINK_LIBRARY_OVERRIDE_${archive} WHOLE_ARCHIVE)
  endforeach()
  yoke_publish(${target})
  install(DIRECTORY include/yoke TYPE INCLUDE)
endfunction()
