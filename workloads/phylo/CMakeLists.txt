# Eigen and Boost take long to compile, longer with sanitizers, and nothing here is hot.
yoke_compile_alone(SOURCES models/process.cpp OPTIONS -O1 -fno-sanitize=all)

# Each file of matrices becomes a string literal, because compilers limit the length of one to 64 KiB.
block()
  set(matrix_files "")
  foreach(group general organelles viruses qmaker lg4)
    set(path ${CMAKE_CURRENT_LIST_DIR}/models/matrices/${group}.txt)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    string(APPEND matrix_files "R\"matrices(${text})matrices\",\n")
  endforeach()
  configure_file(models/published.cpp.in published.cpp @ONLY)
  yoke_compile_alone(SOURCES ${CMAKE_CURRENT_BINARY_DIR}/published.cpp)
endblock()

# All that the BEAGLE drop-in needs.
yoke_add_workload(phylo_engine SOURCES
  engine/deferred_partials.cpp engine/program_builder.cpp engine/engine.cpp engine/device_store.cpp engine/host_store.cpp engine/transfers.cpp
  kernels/plan.cpp kernels/reference.cpp kernels/registration.cpp kernels/simd.cpp)

add_library(yoke_phylo_host OBJECT
  io/alignment.cpp io/clock.cpp io/fasta.cpp io/newick.cpp io/nexus.cpp io/nexus_alignment.cpp io/nexus_format.cpp
  io/nexus_partitions.cpp io/nexus_sites.cpp io/nexus_trees.cpp io/partition_file.cpp io/phylip.cpp
  io/raxml_partitions.cpp io/scanner.cpp io/trees.cpp
  jobs/coordinates.cpp jobs/evaluator.cpp jobs/fit.cpp jobs/likelihood.cpp jobs/objective.cpp jobs/partitions.cpp jobs/patterns.cpp
  jobs/scorer.cpp jobs/taxa.cpp jobs/traversal.cpp
  models/dna_names.cpp models/model.cpp models/model_string.cpp models/paml.cpp models/process.cpp
  statistics/multiscale.cpp statistics/products_simd.cpp statistics/random.cpp statistics/rell.cpp
  statistics/tree_tests.cpp ${CMAKE_CURRENT_BINARY_DIR}/published.cpp)
yoke_compile_alone(SOURCES statistics/products_simd.cpp OPTIONS ${YOKE_SIMD_OPTIONS})
target_include_directories(yoke_phylo_host PUBLIC include .)
target_link_libraries(yoke_phylo_host PUBLIC yoke_api yoke_common fmt::fmt
  PRIVATE Boost::headers Eigen3::Eigen PkgConfig::highway)
yoke_precompile(yoke_phylo_host common)

foreach(variant ${YOKE_VARIANTS})
  yoke_variant_suffix(${variant})
  add_library(yoke_phylo${suffix} STATIC)
  target_link_libraries(yoke_phylo${suffix} PUBLIC yoke_phylo_engine${suffix} PRIVATE yoke_phylo_host)
endforeach()
yoke_publish_workload(phylo yoke_phylo yoke_phylo_engine)

yoke_add_tests(phylo
  SOURCES tests/backend_checks.cpp tests/derivative_checks.cpp tests/cpu_test.cpp tests/engine_test.cpp tests/model_test.cpp tests/plan_test.cpp
          tests/scorer_test.cpp tests/alignment_reader_test.cpp tests/tree_reader_test.cpp
          tests/ascertainment_test.cpp tests/partitions_test.cpp tests/tree_tests_test.cpp
  LIBRARIES yoke_phylo yoke_phylo_engine_internals)

yoke_add_gpu_tests(phylo
  SOURCES tests/backend_checks.cpp tests/derivative_checks.cpp tests/gpu_test.cpp
  VARIANT_OF yoke_phylo LIBRARIES yoke_phylo_engine_internals)
