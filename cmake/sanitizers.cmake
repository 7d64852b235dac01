# The options that YOKE_SANITIZE brings.

foreach(sanitizer address thread)
  if(YOKE_SANITIZE MATCHES ${sanitizer} AND CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    string(TOUPPER __SANITIZE_${sanitizer}__ macro)
    add_compile_definitions(${macro})  # as GCC does
  endif()
endforeach()

if(YOKE_SANITIZE)
  yoke_add_host_options(-fsanitize=${YOKE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${YOKE_SANITIZE})
endif()

if(YOKE_SANITIZE AND CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  # The checks make functions very long. The code generator of -O0 compiles those in two thirds of the time.
  yoke_add_host_options("SHELL:-mllvm -fast-isel" "SHELL:-mllvm -optimize-regalloc=0")
endif()

if(YOKE_SANITIZE MATCHES "address")
  # These checks come with each use of a pointer, and keep small functions from being inlined. AddressSanitizer reports
  # most of what they would find.
  yoke_add_host_options(-fno-sanitize=null,object-size,pointer-overflow,vptr)
endif()

set(YOKE_NOT_FUZZED "")  # the options for code whose coverage should not guide a fuzzer
if(YOKE_SANITIZE MATCHES "fuzzer")
  set(YOKE_NOT_FUZZED -fno-sanitize=fuzzer-no-link)
  # Reporting the comparisons of every loop would take most of a kernel's time.
  yoke_add_host_options(-fno-sanitize-coverage=trace-cmp)
endif()
