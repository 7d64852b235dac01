#pragma once

// Reads decimal numbers from text. The runtime, the tools and the command all use these, whatever the locale.

#include <charconv>
#include <optional>
#include <string_view>

namespace yoke {

/// Removes the number at the start of `text` and returns it. If there is none, or it does not fit in a `Number`, this
/// returns nothing and leaves `text` as it was.
template <class Number>
std::optional<Number> take_number(std::string_view& text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return number;
}

/// Returns the number that makes up all of `text`, or nothing. A plus sign in front is not accepted.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  const std::optional<Number> number = take_number<Number>(text);
  return text.empty() ? number : std::nullopt;
}

/// Returns `text` without the plus sign that people may write in front of a number.
inline std::string_view without_plus_sign(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return text;
}

}  // namespace yoke
