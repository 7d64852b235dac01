# The libraries that the product needs. Tests and benchmarks find theirs where they use them.

macro(yoke_require package)
  find_package(${package} ${ARGN} QUIET)
  if(NOT ${package}_FOUND)
    list(APPEND missing ${package})
  endif()
endmacro()

macro(yoke_require_by_pkg_config name module)
  pkg_check_modules(${name} QUIET IMPORTED_TARGET ${module})
  if(NOT ${name}_FOUND)
    list(APPEND missing ${module})
  endif()
endmacro()

# Conda's pkg-config forgets its own environment once PKG_CONFIG_PATH is set, as a cluster's modules do.
if(EXISTS "$ENV{CONDA_PREFIX}/bin/flatc")
  list(APPEND CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX})
endif()

set(missing "")
find_package(Threads REQUIRED)
yoke_require(PkgConfig)

yoke_require(fmt)
yoke_require(FlatBuffers NAMES FlatBuffers flatbuffers)
yoke_require(OpenSSL 3)
yoke_require_by_pkg_config(hwloc hwloc)

yoke_require(CLI11)
yoke_require(nlohmann_json)
yoke_require(spdlog)

if(YOKE_WITH_WORKLOADS)
  yoke_require(Boost 1.74 CONFIG)
  yoke_require(BZip2)
  yoke_require(Eigen3 NO_MODULE)  # it counts 5 as incompatible with 3.4, and both serve
  yoke_require(LibLZMA)
  yoke_require(PNG)
  yoke_require(ZLIB)
  yoke_require_by_pkg_config(highway libhwy>=1.0.3)
  yoke_require_by_pkg_config(zstd libzstd>=1.4)
endif()

if(missing)
  list(JOIN missing ", " missing)
  message(FATAL_ERROR "The build lacks ${missing}. On Debian, run 'scripts/install-packages build'; without root, "
                      "build in the environment of environment.yml. See docs/install.md.")
endif()

set(YOKE_HAS_MPI OFF)
if(YOKE_WITH_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
  if(MPI_FOUND)
    set(YOKE_HAS_MPI ON)
  elseif(NOT YOKE_WITH_MPI STREQUAL "AUTO")
    message(FATAL_ERROR "YOKE_WITH_MPI needs MPI's headers and library; MPI_HOME can say where they are")
  endif()
endif()
if(NOT YOKE_HAS_MPI)
  message(STATUS "Building without MPI")
endif()
