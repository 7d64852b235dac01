#pragma once

#include <cstddef>
#include <string>

#include "yoke/export.h"

namespace yoke {

/// Such as "64 MiB" or "1.5 GiB", for messages.
YOKE_API std::string format_bytes(std::size_t bytes);

}  // namespace yoke
