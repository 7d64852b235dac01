block()
  set(matrix_text "")
  foreach(series blosum pam nucleotide)
    set(path ${CMAKE_CURRENT_LIST_DIR}/scoring/matrices/${series}.txt)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    string(APPEND matrix_text "${text}")
  endforeach()
  configure_file(scoring/built_in_matrices.cpp.in built_in_matrices.cpp @ONLY)
  # Its path would tie a whole unit to this build folder, where ccache could share that with others.
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/built_in_matrices.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endblock()

# Only checks call it, and under sanitizers it would take more of their time than the kernels do.
set_source_files_properties(kernels/reference/reference.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -fno-sanitize=all)

yoke_add_workload(align LIBRARIES yoke_common SOURCES
  io/cigar.cpp io/pretty_format.cpp io/bam_file.cpp io/sam_file.cpp io/sam_header.cpp io/sam_writer.cpp
  io/sampled_source.cpp io/sequence.cpp io/sequence_reader.cpp io/table_formats.cpp io/writer.cpp
  jobs/aligner.cpp jobs/encoding.cpp jobs/pair_stream.cpp jobs/scan.cpp jobs/setup.cpp jobs/spool.cpp jobs/targets.cpp
  jobs/task_window.cpp
  kernels/batch.cpp kernels/packed_alignment.cpp kernels/registration.cpp kernels/rules.cpp
  kernels/lanes/lane_batcher.cpp kernels/lanes/lanes_simd.cpp
  kernels/reference/reference.cpp kernels/score_matrix/score_matrix.cpp
  kernels/wavefront/strip_simd.cpp kernels/wavefront/sweep.cpp kernels/wavefront/traceback.cpp
  kernels/wavefront/wavefront.cpp
  scoring/choice.cpp scoring/matrix_text.cpp scoring/scoring.cpp scoring/statistics.cpp scoring/substitution.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/built_in_matrices.cpp)
if(YOKE_HAS_CUDA)
  target_sources(yoke_align_host PRIVATE kernels/cuda/implementations.cpp kernels/cuda/packed_host.cpp
    kernels/cuda/scores.cpp kernels/cuda/task_context.cpp kernels/cuda/traceback_host.cpp
    kernels/cuda/wavefront_host.cpp)
  target_link_libraries(yoke_align_host PRIVATE yoke_cuda_headers)
endif()
yoke_publish_workload(align ARCHIVES yoke_align
  EXPORTS Aligner Database KarlinAltschul SampledSource Substitution check_scoring choose_scoring default_scoring
          detect_alphabet list_sequences make_writer published_statistics read_sequences register_kernels
          reverse_complement to_string with_default_gaps write_npy)

yoke_add_tests(align
  SOURCES tests/compressed_input_test.cpp tests/matrix_file_test.cpp tests/reader_test.cpp tests/sam_writer_test.cpp
          tests/scoring_test.cpp tests/statistics_test.cpp tests/writer_test.cpp
          tests/aligner_test.cpp tests/database_test.cpp tests/kernel_test.cpp tests/plan_test.cpp
  LIBRARIES yoke_align yoke_align_internals)

yoke_add_gpu_tests(align
  SOURCES tests/cuda/job_test.cpp tests/cuda/kernel_test.cpp
  EMULATED_SOURCES tests/cuda/traffic_test.cpp
  VARIANT_OF yoke_align LIBRARIES yoke_align_internals)
