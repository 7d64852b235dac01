#pragma once

#include "yoke/detail/erased.hpp"

namespace yoke::cuda {

/// Returns a task for the source's device that copies between buffers of two GPU devices in this process. The bytes do
/// not pass through yoke's host memory.
///
/// The destination's device does not know of the task. The caller must order it among that device's tasks, and keep the
/// destination alive until it completes.
detail::Call peer_copy_call(const detail::DeviceBytes& source, const detail::DeviceBytes& destination);

}  // namespace yoke::cuda
