# Sequences, scorings and output formats: the part of the alignment workload that needs no runtime.

find_package(PkgConfig REQUIRED)
pkg_check_modules(htslib REQUIRED IMPORTED_TARGET htslib>=1.16)

block()
  set(matrix_text "")
  foreach(series blosum pam nucleotide)
    set(path ${CMAKE_CURRENT_LIST_DIR}/scoring/matrices/${series}.txt)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    string(APPEND matrix_text "${text}")
  endforeach()
  configure_file(scoring/built_in_matrices.cpp.in built_in_matrices.cpp @ONLY)
endblock()

add_library(yoke_align_data STATIC
  io/cigar.cpp
  io/descriptor_stream.cpp
  io/pretty_format.cpp
  io/sam_file.cpp
  io/sam_header.cpp
  io/sam_writer.cpp
  io/sequence.cpp
  io/sequence_reader.cpp
  io/table_formats.cpp
  io/text_input.cpp
  io/writer.cpp
  scoring/matrix_text.cpp
  scoring/scoring.cpp
  scoring/statistics.cpp
  scoring/substitution.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/built_in_matrices.cpp)
target_include_directories(yoke_align_data PUBLIC include PRIVATE .)
target_link_libraries(yoke_align_data PUBLIC yoke_api PRIVATE fmt::fmt PkgConfig::htslib)

yoke_add_tests(align_data
  SOURCES
    tests/compressed_input_test.cpp
    tests/matrix_file_test.cpp
    tests/reader_test.cpp
    tests/sam_writer_test.cpp
    tests/scoring_test.cpp
    tests/statistics_test.cpp
    tests/writer_test.cpp
  LIBRARIES yoke_align_data PkgConfig::htslib)
if(YOKE_BUILD_TESTS)
  target_include_directories(align_data_tests PRIVATE .)
endif()
