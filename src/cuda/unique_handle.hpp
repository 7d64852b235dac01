#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <tuple>
#include <type_traits>

namespace yoke::cuda {

/// Destroys a CUDA handle and ignores errors. Destroying fails only when the GPU is lost or the process is exiting, and
/// then nothing can be done about it.
template <auto Destroy>
struct HandleDeleter {
  template <class Handle>
  void operator()(Handle handle) const {
    std::ignore = Destroy(handle);
  }
};

/// Owns a CUDA handle, and calls `Destroy` on it.
template <class Handle, auto Destroy>
using UniqueHandle = std::unique_ptr<std::remove_pointer_t<Handle>, HandleDeleter<Destroy>>;

}  // namespace yoke::cuda
