#pragma once

#include <vector>

#include "bench/offload_kernels.hpp"
#include "yoke/device.hpp"

namespace yoke::cli {

/// The inputs that every client computes on. They are small integers, so that floating-point results are exact.
class OffloadProblem {
 public:
  /// `size` is the side of a matrix, or the length of an array.
  OffloadProblem(Operation wanted, std::size_t size, unsigned sent_percent);

  /// Returns the work of one call: floating-point operations for SGEMM, or bytes read and written for STREAM.
  double work() const;
  /// Throws `TaskFailed` unless `c` is the correct result.
  void check(std::span<const float> c) const;

  Operation operation;
  std::uint32_t side;     ///< The side of the matrices, or 1 for STREAM.
  std::size_t sent_size;  ///< How many leading elements of each array travel with every call.
  std::vector<float> a;
  std::vector<float> b;
};

/// One client of an offload benchmark. It keeps part of each array resident on the device, and sends the rest with
/// every call.
class OffloadClient {
 public:
  OffloadClient(const Device& device, const OffloadProblem& problem);

  /// Runs the kernel once, and waits for its result.
  TaskTimes call();
  /// Throws `TaskFailed` unless the latest call's result is correct.
  void check_answer() const;

 private:
  const OffloadProblem& problem_;
  Stream stream_;
  Borrowed<float> a_sent_;
  Borrowed<float> b_sent_;
  Buffer<float> a_resident_;
  Buffer<float> b_resident_;
  Buffer<float> c_resident_;
  std::vector<float> c_sent_;
};

}  // namespace yoke::cli
