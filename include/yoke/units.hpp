#pragma once

#include <cstddef>
#include <string>

#include "yoke/export.h"

namespace yoke {

/// Formats a size for messages, such as "64 MiB" or "1.5 GiB".
YOKE_API std::string format_bytes(std::size_t bytes);

}  // namespace yoke
