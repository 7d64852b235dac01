# What the workloads' readers and writers share.

# As with the runtime's rooms, a folder with one link keeps the other workloads' headers out of reach.
set(view ${PROJECT_BINARY_DIR}/rooms/common/workloads)
file(MAKE_DIRECTORY ${view})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/common SYMBOLIC)

add_library(yoke_common STATIC byte_input.cpp checkpoint_format.cpp lbfgs.cpp text_input.cpp unzipped_file.cpp)
target_include_directories(yoke_common PUBLIC ${view})
target_link_libraries(yoke_common PUBLIC yoke_api yoke_text ZLIB::ZLIB PRIVATE fmt::fmt)
set_target_properties(yoke_common PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
