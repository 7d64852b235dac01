#pragma once

// Kinds of option value that several commands take.

#include <CLI/App.hpp>
#include <charconv>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "yoke/error.hpp"
#include "yoke/precision.hpp"

namespace yoke::cli {

/// The command line cannot work, whatever the files hold.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Returns `apply()`, which hands options to the library, and blames the command line if the library refuses them.
template <class Apply>
auto with_users_options(const Apply& apply) {
  try {
    return apply();
  } catch (const InvalidArgument& error) {
    throw UsageError(error.what());
  }
}

// Transforms for `CLI::Option::transform`.

/// In decimal; CLI11 alone reads 010 as 8.
CLI::Validator whole_number(std::int64_t lowest, std::int64_t highest);
/// Bytes, or a number with K, M, G or T, which are powers of 1024.
CLI::Validator byte_size();

/// The place of `given` among `words`, in any letter case. Throws `CLI::ValidationError`.
std::size_t find_word(const std::string& option, const std::string& given, const std::vector<std::string>& words);

/// An option that takes one of a few words, each of which stands for a value.
template <class Value, class Destination>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Destination& destination,
                        const std::vector<std::pair<std::string, Value>>& choices, const std::string& help) {
  std::vector<std::string> words(choices.size());
  std::ranges::transform(choices, words.begin(), &std::pair<std::string, Value>::first);
  const auto choose = [=, &destination](const std::string& given) {
    destination = choices[find_word(name, given, words)].second;
  };
  return command.add_option_function<std::string>(name, choose, help)->type_name(CLI::detail::join(words, "|"));
}

template <class Number>
std::optional<Number> number_in(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::optional<double> parse_positive(const std::string& text);

/// An option whose `parse` returns nothing unless it is given what `expected` describes.
template <class Destination, class Parse>
CLI::Option* add_parsed(CLI::App& command, const std::string& name, Destination& destination, Parse parse,
                        const std::string& expected, const std::string& help) {
  const auto take = [=, &destination](const std::string& given) {
    const auto parsed = parse(given);
    if (!parsed) throw CLI::ValidationError(name, "'" + given + "' is not " + expected);
    destination = *parsed;  // NOLINT(bugprone-optional-value-conversion): not every destination is optional
  };
  return command.add_option_function<std::string>(name, take, help);
}

template <class Destination>
CLI::Option* add_positive(CLI::App& command, const std::string& name, Destination& destination,
                          const std::string& help) {
  return add_parsed(command, name, destination, parse_positive, "a positive number", help)->type_name("X");
}

/// Its present value is the default.
CLI::Option* add_precision(CLI::App& command, Precision& precision, const std::string& of_what);

void put_in_group(const std::string& group, std::initializer_list<CLI::Option*> options);

}  // namespace yoke::cli
