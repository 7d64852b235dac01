#pragma once

// Makes a record's name and description from the text of its header.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "common/text_input.hpp"
#include "yoke/align/sequence.hpp"

namespace yoke::align {

inline constexpr std::size_t max_name_bytes = 4096;
inline constexpr std::size_t max_description_bytes = std::size_t{64} * 1024;
/// A reader keeps this much of a header line, which is ample for a name and a description.
inline constexpr std::size_t max_header_bytes = 2 * max_description_bytes;

/// Removes the first word from `header` and returns it. A no-break space counts as a space.
std::string_view take_name(std::string_view& header);

/// Names the record `name`, or by its `number` if that is empty. Throws `BadInput` about the last line of `input` if
/// the name is too long or holds a control character.
void set_name(Sequence& record, std::string_view name, std::uint64_t number, const files::TextInput& input);

/// Stores `text` trimmed, with spaces for control characters, and cut between two UTF-8 characters if it is too long.
void set_description(Sequence& record, std::string_view text);

}  // namespace yoke::align
