#include "support/flags.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "text/numbers.hpp"

namespace yoke::cli {

CLI::Validator whole_number(std::int64_t lowest, std::int64_t highest) {
  const auto rewrite = [lowest, highest](std::string& text) {
    const std::optional<std::int64_t> number = parse_argument<std::int64_t>(text);
    if (!number || *number < lowest || *number > highest) {
      return fmt::format("'{}' is not a whole number from {} to {}", text, lowest, highest);
    }
    text = std::to_string(*number);
    return std::string();
  };
  return {rewrite, ""};
}

CLI::Validator byte_size() {
  const auto rewrite = [](std::string& text) {
    std::string_view rest = text;
    const double number = take_number<double>(rest).value_or(0);
    const std::string unit = CLI::detail::to_lower(std::string(rest));
    int power = 0;
    for (const std::string prefix : {"", "k", "m", "g", "t"}) {
      const double bytes = std::ldexp(number, 10 * power++);
      const bool is_this_unit = unit == prefix || unit == prefix + "b" || (!prefix.empty() && unit == prefix + "ib");
      if (!is_this_unit || !(bytes >= 1 && bytes < 0x1p62)) continue;
      text = std::to_string(static_cast<std::uint64_t>(bytes));
      return std::string();
    }
    return fmt::format("'{}' is not a size; write it as in 512M or 1.5G", text);
  };
  return {rewrite, ""};
}

std::size_t find_word(const std::string& option, const std::string& given, const std::vector<std::string>& words) {
  const auto found = std::ranges::find(words, CLI::detail::to_lower(given), CLI::detail::to_lower);
  if (found == words.end()) {
    throw CLI::ValidationError(option, fmt::format("'{}' is not one of {}", given, fmt::join(words, ", ")));
  }
  return found - words.begin();
}

std::optional<double> parse_positive(const std::string& text) {
  const std::optional<double> number = parse_argument<double>(text);
  return number > 0 && std::isfinite(*number) ? number : std::nullopt;
}

CLI::Option* add_precision(CLI::App& command, Precision& precision, const std::string& of_what) {
  return add_choice<Precision>(
             command, "--precision", precision,
             {{"double", Precision::full}, {"single", Precision::single}, {"float", Precision::single}},
             of_what + (precision == Precision::full ? " (default: double)" : " (default: single)"))
      ->type_name("double|single");
}

void put_in_group(const std::string& group, std::initializer_list<CLI::Option*> options) {
  for (CLI::Option* option : options) option->group(group);
}

}  // namespace yoke::cli
