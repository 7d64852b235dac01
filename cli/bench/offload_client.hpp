#pragma once

#include <vector>

#include "bench/offload_kernels.hpp"
#include "yoke/device.hpp"

namespace yoke::cli {

/// What every client computes. Its numbers are small and whole, so that results are exact.
class OffloadProblem {
 public:
  /// `size` is the side of a matrix, or the length of an array.
  OffloadProblem(Operation wanted, std::size_t size, unsigned sent_percent);

  /// Of one call: floating-point operations, or for STREAM the bytes that it reads and writes.
  double work() const;
  /// Throws `TaskFailed` unless `c` is the answer.
  void check(std::span<const float> c) const;

  Operation operation;
  std::uint32_t side;
  std::size_t sent_size;  ///< Of each array.
  std::vector<float> a;
  std::vector<float> b;
};

/// One client's data on a device, and its calls.
class OffloadClient {
 public:
  OffloadClient(const Device& device, const OffloadProblem& problem);

  /// Returns once the answer is there.
  TaskTimes call();
  /// Of the latest call.
  void check_answer() const;

 private:
  const OffloadProblem& problem_;
  Stream stream_;
  Borrowed<float> a_sent_;
  Borrowed<float> b_sent_;
  Buffer<float> a_kept_;
  Buffer<float> b_kept_;
  Buffer<float> c_kept_;
  std::vector<float> c_sent_;
};

}  // namespace yoke::cli
