# Precompiled headers. With Clang, they save about two seconds of each unit.
#
# The tests use them whenever Clang compiles them. The product uses them only with YOKE_PRECOMPILE_HEADERS, because ccache
# cannot store such objects.

# Makes the precompiled header KIND from cmake/precompiled_KIND.hpp. The caller then gives the target
# yoke_precompiled_KIND the options of the code that will use it.
function(yoke_add_precompiled_header kind)
  add_library(yoke_precompiled_${kind} OBJECT EXCLUDE_FROM_ALL ${YOKE_EMPTY_SOURCE})
  target_precompile_headers(yoke_precompiled_${kind} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled_${kind}.hpp)
  target_link_libraries(yoke_precompiled_${kind} PRIVATE fmt::fmt yoke_loop_options)
endfunction()

# Has TARGET use the precompiled header KIND, if this build makes it.
function(yoke_precompile target kind)
  if(TARGET yoke_precompiled_${kind})
    target_precompile_headers(${target} REUSE_FROM yoke_precompiled_${kind})
    target_link_libraries(${target} PRIVATE yoke_loop_options)  # some targets need these, and all must agree on them
  endif()
endfunction()

set(YOKE_EMPTY_SOURCE ${PROJECT_BINARY_DIR}/empty.cpp)  # CMake wants a source for each target
file(CONFIGURE OUTPUT ${YOKE_EMPTY_SOURCE} CONTENT "")

if(YOKE_PRECOMPILE_HEADERS)
  yoke_add_precompiled_header(common)
endif()
