#pragma once

// BEAGLE's resources, mapped to yoke's devices. Resource 0 stands for the devices in YOKE_DEVICES, or the CPU if that
// is not set. The GPUs of this machine are resources 1 and up.

#include <span>

#include "abi.hpp"
#include "yoke/pool.hpp"

namespace yoke::beagle {

/// Returns all resources. The list, like every string that these functions return, lasts as long as the process.
const List<Resource>& list_resources();

/// Chooses the resource and flags for a new instance, among the resources `allowed`, or among all if that is empty.
/// Throws `NoResource` if none has the `required` flags.
InstanceDetails choose_details(std::span<const int> allowed, long preferred, long required);

/// Returns a resource's devices, which the first call opens. All instances on a resource share them.
const Pool& devices_of(int resource);

}  // namespace yoke::beagle
