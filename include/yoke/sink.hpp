#pragma once

#include <functional>
#include <string_view>

namespace yoke {

/// A callback that receives the bytes of an output file, piece by piece. Its exceptions propagate to the caller of the
/// function that writes the file.
using Sink = std::function<void(std::string_view bytes)>;

}  // namespace yoke
