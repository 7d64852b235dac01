#pragma once

// The constants and structs of BEAGLE 4's C interface. Their values and layouts must match its header, beagle.h.

#include <stdexcept>

namespace yoke::beagle {

inline constexpr int no_index = -1;

namespace status {
inline constexpr int success = 0;
inline constexpr int general_error = -1;
inline constexpr int out_of_memory = -2;
inline constexpr int bad_instance = -4;
inline constexpr int out_of_range = -5;
inline constexpr int no_resource = -6;
inline constexpr int not_implemented = -7;
inline constexpr int floating_point = -8;
}  // namespace status

namespace flag {
inline constexpr long single_precision = 1L << 0;
inline constexpr long double_precision = 1L << 1;
inline constexpr long synchronous = 1L << 2;
inline constexpr long real_eigenvalues = 1L << 4;
inline constexpr long complex_eigenvalues = 1L << 5;
inline constexpr long manual_scaling = 1L << 6;
inline constexpr long raw_scalers = 1L << 9;
inline constexpr long log_scalers = 1L << 10;
inline constexpr long sse_vectors = 1L << 11;
inline constexpr long no_vectors = 1L << 12;
inline constexpr long no_threads = 1L << 14;
inline constexpr long cpu = 1L << 15;
inline constexpr long gpu = 1L << 16;
inline constexpr long standard_inverse = 1L << 20;
inline constexpr long transposed_inverse = 1L << 21;
inline constexpr long avx_vectors = 1L << 24;
inline constexpr long cpu_framework = 1L << 27;
inline constexpr long threads = 1L << 30;
inline constexpr long automatic_transposes = 1L << 31;
/// BEAGLE defines the last flag as an `int`, so callers that require it set all higher bits too.
inline constexpr long sign_extension = -(1L << 32);
}  // namespace flag

/// `BeagleInstanceDetails`: the resource and flags that an instance was given.
struct InstanceDetails {
  int resource;
  const char* resource_name;
  const char* implementation_name;
  const char* implementation_description;
  long flags;
};

/// `BeagleResource`: hardware on which instances can run.
struct Resource {
  const char* name;
  const char* description;
  long supported_flags;
  long required_flags;
};

/// `BeagleBenchmarkedResource`: a resource with its timing.
struct TimedResource {
  int number;
  Resource resource;
  int status;
  const char* implementation_name;
  long flags;
  double milliseconds;
  double speed_ratio;
};

/// `BeagleResourceList` or `BeagleBenchmarkedResourceList`.
template <class Entry>
struct List {
  const Entry* entries;
  int size;
};

/// `BeagleOperation`: computes one node's partials from those of its two children, or its pre-order partials from those
/// of its parent (the first) and its sibling.
struct Operation {
  int destination;
  int scale_write;
  int scale_read;
  int first_child;
  int first_matrix;
  int second_child;
  int second_matrix;
};

/// Thrown when no resource meets a caller's requirements. It becomes `status::no_resource`.
class NoResource : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace yoke::beagle
