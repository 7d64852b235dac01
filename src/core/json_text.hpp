#pragma once

#include <string>
#include <string_view>

namespace yoke::detail {

/// What stands for `text` between the quotes of a JSON string. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(std::string_view text);

}  // namespace yoke::detail
