#pragma once

// The kernels that every device has. Transfers and markers are submitted as ordinary tasks, so they are ordered, queued
// and traced like any other.

#include <cstddef>

#include "yoke/kernel.hpp"

namespace yoke::detail {

inline constexpr Kernel<In<std::byte>, Out<std::byte>> copy_kernel{"yoke.copy"};
inline constexpr Kernel<In<std::byte>, Result<std::byte>> download_kernel{"yoke.download"};
/// Does nothing, but counts as overwriting the buffer. Later readers then no longer inherit an earlier writer's
/// failure.
inline constexpr Kernel<Out<std::byte>> clear_failure_kernel{"yoke.clear_failure"};
/// Does nothing, but counts as reading the buffer. It therefore completes once all earlier writers have.
inline constexpr Kernel<In<std::byte>> settle_kernel{"yoke.settle"};
/// Does nothing. On a stream, it completes once all earlier tasks have.
inline constexpr Kernel<> mark_kernel{"yoke.mark"};

/// Returns the built-in kernel of this name, or null.
const ErasedKernel* find_builtin(std::string_view name);

}  // namespace yoke::detail
