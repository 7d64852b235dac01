# A kernel of your own on a server:
#
#   cmake -B build -DCMAKE_PREFIX_PATH=/where/yoke/is/installed && cmake --build build
#   yoke serve --listen unix:demo.sock --plugin build/libdot.so &
#   build/client unix:demo.sock

cmake_minimum_required(VERSION 3.25)
project(dot LANGUAGES CXX)

find_package(yoke 0.1 REQUIRED)

add_library(dot MODULE plugin.cpp)
target_link_libraries(dot PRIVATE yoke::yoke)
set_target_properties(dot PROPERTIES CXX_VISIBILITY_PRESET hidden)  # other plugins may use the same names

add_executable(client client.cpp)
target_link_libraries(client PRIVATE yoke::yoke)
