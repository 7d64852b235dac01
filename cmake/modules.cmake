# Declares the modules of the runtime, so that the build enforces their layers.

# Lets TARGET's users include the headers of FOLDER as "NAME/header.hpp", where NAME is the folder's own name. The include
# path is a folder that holds only a link to FOLDER, so the headers of its neighbours stay out of reach.
function(yoke_expose_headers target scope folder)
  cmake_path(GET folder FILENAME name)
  cmake_path(GET folder PARENT_PATH parent)
  cmake_path(GET parent FILENAME parent_name)
  set(include_path ${PROJECT_BINARY_DIR}/modules/${name}/${parent_name})
  file(MAKE_DIRECTORY ${include_path})
  file(CREATE_LINK ${folder} ${include_path}/${name} SYMBOLIC)
  target_include_directories(${target} ${scope} ${include_path})
endfunction()

# yoke_add_module(NAME SOURCES ... USES ...) makes the static library yoke_NAME from src/NAME.
function(yoke_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  list(TRANSFORM arg_SOURCES PREPEND ${name}/)
  add_library(yoke_${name} STATIC ${arg_SOURCES})
  yoke_expose_headers(yoke_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/${name})
  target_link_libraries(yoke_${name} PUBLIC ${arg_USES})
  # This saves a jump on each call into another shared library. Thread-local variables keep their default model: beside
  # those of CUDA's runtime, a faster one would leave too little static space for `dlopen` to load the library.
  target_compile_options(yoke_${name} PRIVATE -fno-plt)
  yoke_precompile(yoke_${name} common)
endfunction()
