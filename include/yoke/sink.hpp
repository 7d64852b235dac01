#pragma once

#include <functional>
#include <string_view>

namespace yoke {

/// Takes the bytes of a file that a tool writes, piece by piece. What it throws reaches the writer's caller.
using Sink = std::function<void(std::string_view bytes)>;

}  // namespace yoke
