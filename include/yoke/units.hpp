#pragma once

#include <cstddef>
#include <string>

namespace yoke {

/// Such as "64 MiB" or "1.5 GiB", for messages.
std::string format_bytes(std::size_t bytes);

}  // namespace yoke
