# The project of docs/tutorial.md: a plugin with one kernel, and a program that calls it.

cmake_minimum_required(VERSION 3.25)
project(primes LANGUAGES CXX)

find_package(yoke 0.2 REQUIRED)

add_library(primes MODULE plugin.cpp)
target_link_libraries(primes PRIVATE yoke::yoke)
set_target_properties(primes PROPERTIES CXX_VISIBILITY_PRESET hidden)  # other plugins may use the same names

add_executable(count count.cpp)
target_link_libraries(count PRIVATE yoke::yoke)
