# Reading text as users save it, for all workloads.

# As with the runtime's rooms, a folder with one link keeps the other workloads' headers out of reach.
set(view ${PROJECT_BINARY_DIR}/rooms/text/workloads)
file(MAKE_DIRECTORY ${view})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/text SYMBOLIC)

add_library(yoke_text STATIC descriptor.cpp text_input.cpp unzipped_file.cpp)
target_include_directories(yoke_text PUBLIC ${view})
target_link_libraries(yoke_text PUBLIC yoke_api ZLIB::ZLIB PRIVATE fmt::fmt)
set_target_properties(yoke_text PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
