block()
  set(matrix_text "")
  foreach(series blosum pam gonnet nucleotide)
    set(path ${CMAKE_CURRENT_LIST_DIR}/scoring/matrices/${series}.txt)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    string(APPEND matrix_text "${text}")
  endforeach()
  configure_file(scoring/built_in_matrices.cpp.in built_in_matrices.cpp @ONLY)
  # Its path has the build folder in it. As part of a larger unit, it would keep ccache from sharing that with a wheel.
  yoke_compile_alone(SOURCES ${CMAKE_CURRENT_BINARY_DIR}/built_in_matrices.cpp)
endblock()

# Only checks call it, and under sanitizers it would take more of their time than the kernels do.
yoke_compile_alone(SOURCES kernels/reference/reference.cpp OPTIONS ${YOKE_KERNEL_OPTIONS} -fno-sanitize=all)

yoke_add_workload(align LIBRARIES yoke_common SOURCES
  io/aligned_letters.cpp io/bam_file.cpp io/bare_sequence.cpp io/cigar.cpp io/columns.cpp io/flat_file.cpp io/header_line.cpp
  io/hit_journal.cpp jobs/checkpoint.cpp
  io/letter_loops_simd.cpp io/letter_parser.cpp io/pir_record.cpp io/pretty_format.cpp io/record_pool.cpp io/sam_file.cpp
  io/sam_header.cpp io/sam_writer.cpp
  io/sampled_source.cpp io/sequence.cpp io/sequence_format.cpp io/sequence_reader.cpp io/summary.cpp io/table_formats.cpp
  io/writer.cpp
  jobs/aligner.cpp jobs/encoding.cpp jobs/pair_stream.cpp jobs/scan.cpp jobs/setup.cpp jobs/spool.cpp jobs/targets.cpp
  jobs/task_window.cpp jobs/further_hits.cpp jobs/hit_criteria.cpp jobs/hit_pipeline.cpp jobs/mapping_quality.cpp
  jobs/bound_filter.cpp jobs/candidates.cpp jobs/places.cpp jobs/scan_tasks.cpp jobs/seed_stage.cpp jobs/segment_scan.cpp
  jobs/work_estimate.cpp
  kernels/batch.cpp kernels/packed_alignment.cpp kernels/registration.cpp kernels/rules.cpp
  kernels/backward/backward_batch.cpp kernels/backward/backward_traceback.cpp kernels/backward/suffix_scores_simd.cpp
  kernels/lanes/lane_batcher.cpp kernels/lanes/lanes_simd.cpp
  kernels/reference/reference.cpp kernels/score_matrix/score_matrix.cpp
  kernels/diagonal_transition/diagonal_transition.cpp kernels/diagonal_transition/front_step_simd.cpp
  kernels/pruning/guide.cpp kernels/pruning/live_diagonals.cpp
  kernels/seeds/seed_attempt.cpp kernels/seeds/seed_index.cpp kernels/seeds/seed_rule.cpp kernels/seeds/seed_search.cpp
  kernels/seeds/window_scorer.cpp kernels/upper_bound/bound_lanes_simd.cpp kernels/upper_bound/upper_bound.cpp
  kernels/segments/segments.cpp kernels/wavefront/band.cpp kernels/wavefront/checkpoints.cpp
  kernels/wavefront/strip_simd.cpp kernels/wavefront/sweep.cpp kernels/wavefront/traceback.cpp
  kernels/wavefront/wavefront.cpp
  scoring/alphabet.cpp scoring/composition.cpp scoring/translation.cpp
  scoring/choice.cpp scoring/matrix_text.cpp scoring/scoring.cpp scoring/statistics.cpp scoring/substitution.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/built_in_matrices.cpp)
if(YOKE_HAS_CUDA)
  add_library(yoke_align_gpu_host OBJECT kernels/cuda/implementations.cpp kernels/cuda/packed_host.cpp
    kernels/cuda/scores.cpp kernels/cuda/task_context.cpp kernels/cuda/traceback_host.cpp
    kernels/cuda/wavefront_host.cpp)
  target_link_libraries(yoke_align_gpu_host PRIVATE yoke_api fmt::fmt yoke_align_internals yoke_cuda_headers)
  yoke_precompile(yoke_align_gpu_host common)
  foreach(variant ${YOKE_VARIANTS})
    yoke_variant_suffix(${variant})
    target_link_libraries(yoke_align${suffix} PRIVATE yoke_align_gpu_host)
  endforeach()
endif()
yoke_publish_workload(align yoke_align)

yoke_add_tests(align
  SOURCES tests/compressed_input_test.cpp tests/matrix_file_test.cpp tests/reader_test.cpp tests/sam_writer_test.cpp
          tests/scoring_test.cpp tests/statistics_test.cpp tests/writer_test.cpp tests/checkpoint_test.cpp
          tests/aligner_test.cpp tests/database_test.cpp tests/hits_test.cpp tests/kernel_test.cpp tests/plan_test.cpp
          tests/backward_test.cpp tests/places_test.cpp tests/seeds_test.cpp tests/upper_bound_test.cpp tests/similar_pairs_test.cpp
  LIBRARIES yoke_align yoke_align_internals)

yoke_add_gpu_tests(align
  SOURCES tests/cuda/job_test.cpp tests/cuda/kernel_test.cpp
  EMULATED_SOURCES tests/cuda/generations_test.cpp tests/cuda/traffic_test.cpp
  VARIANT_OF yoke_align LIBRARIES yoke_align_internals)
