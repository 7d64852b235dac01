#pragma once

#include <optional>
#include <string_view>

namespace yoke::align {

/// Returns why `start`, the first lines of a file without a header, is not one sequence, or nothing if it is one.
///
/// Nearly any word is a valid protein, so the layout and the letters must both be those of a sequence.
std::optional<std::string_view> objection_to_bare_sequence(std::string_view start);

}  // namespace yoke::align
