yoke_add_tests(dvmh_frontend SOURCES reader_test.cpp translator_test.cpp LIBRARIES yoke_dvmh_translator)
if(YOKE_SANITIZE)
  return()  # the programs that gfortran makes could not load a library with sanitizers
endif()

yoke_add_tests(dvmh SOURCES driver_test.cpp programs_test.cpp random_programs.cpp LIBRARIES nlohmann_json::nlohmann_json)
target_include_directories(dvmh_tests PRIVATE ${PROJECT_SOURCE_DIR}/cli/tests)
target_compile_definitions(dvmh_tests PRIVATE
  YOKE_PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
  YOKE_SANITIZE=""
  YOKE_HAS_CUDA=$<BOOL:${YOKE_HAS_CUDA}>
  YOKE_MPIRUN="$<$<BOOL:${YOKE_HAS_MPI}>:${MPIEXEC_EXECUTABLE}>")
add_dependencies(dvmh_tests yoke_fc yoke_command)
if(YOKE_HAS_MPI)
  add_dependencies(dvmh_tests yoke_mpi)
endif()

if(YOKE_HAS_CUDA)
  add_dependencies(dvmh_tests yoke_emulated)
  list(JOIN CUDAToolkit_INCLUDE_DIRS " -isystem " cuda_includes)
  string(PREPEND cuda_includes "-isystem ")
  set(executable FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  configure_file(emulated-nvcc.in emulated-nvcc @ONLY ${executable})
  configure_file(yoke-fc-emulated.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/yoke-fc-emulated @ONLY ${executable})

  # This shows clang-tidy the headers that only generated code includes.
  add_library(dvmh_gpu_headers OBJECT EXCLUDE_FROM_ALL)
  target_include_directories(dvmh_gpu_headers PRIVATE ../include)
  target_link_libraries(dvmh_gpu_headers PRIVATE yoke_api)
  yoke_add_device_code(dvmh_gpu_headers emulated gpu_headers.cu)
endif()
