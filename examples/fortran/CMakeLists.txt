# OpenMP threads call a library whose data stays on a device, and whose kernel comes from a Fortran plugin:
#
#   cmake -B build -DCMAKE_PREFIX_PATH=/where/yoke/is/installed && cmake --build build
#   build/probe cpu build/libcoulomb.so
#   yoke serve --listen unix:demo.sock --plugin build/libcoulomb.so &
#   build/probe unix:demo.sock

cmake_minimum_required(VERSION 3.25)
project(probe LANGUAGES Fortran)

find_package(yoke 0.1 REQUIRED)
find_package(OpenMP REQUIRED)

add_library(coulomb MODULE coulomb_plugin.f90)
target_link_libraries(coulomb PRIVATE yoke::fortran)

add_library(charge_clouds charge_clouds.f90)
target_link_libraries(charge_clouds PUBLIC yoke::fortran)

add_executable(probe probe.f90)
target_link_libraries(probe PRIVATE charge_clouds OpenMP::OpenMP_Fortran)
