add_library(yoke_api INTERFACE)
target_include_directories(yoke_api INTERFACE ${PROJECT_SOURCE_DIR}/include)
