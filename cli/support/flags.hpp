#pragma once

// Helpers that define and parse the kinds of option that several commands take.

#include <CLI/App.hpp>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "text/numbers.hpp"
#include "yoke/error.hpp"
#include "yoke/precision.hpp"

namespace yoke::cli {

/// Reports a mistake in the command line itself, as opposed to one in an input file. The command exits with status 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Returns `apply()`, which passes the user's options to the library. Turns its `InvalidArgument` into a `UsageError`.
template <class Apply>
auto with_usage_errors(const Apply& apply) {
  try {
    return apply();
  } catch (const InvalidArgument& error) {
    throw UsageError(error.what());
  }
}

// Transforms for `CLI::Option::transform`.

/// Accepts a decimal integer in the given range. By itself, CLI11 would read 010 as octal.
CLI::Validator whole_number(std::int64_t lowest, std::int64_t highest);
/// Accepts a number of bytes, with an optional K, M, G or T. These are powers of 1024.
CLI::Validator byte_size();

/// Returns the index of `given` in `words`, ignoring case. Throws `CLI::ValidationError` if it is not there.
std::size_t find_word(const std::string& option, const std::string& given, const std::vector<std::string>& words);

/// Adds an option that takes one of a few words, and stores the value that belongs to that word.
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

/// Returns the number that makes up all of `text`, which may start with a plus sign, or nothing.
template <class Number>
std::optional<Number> parse_argument(std::string_view text) {
  return parse_number<Number>(without_plus_sign(text));
}

/// Returns the finite, positive number that makes up all of `text`, or nothing.
std::optional<double> parse_positive(const std::string& text);

/// Adds an option whose value `parse` converts. If `parse` returns nothing, the error says that the value is not
/// `expected`.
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

/// Adds --precision. The help gives the current value of `precision` as the default.
CLI::Option* add_precision(CLI::App& command, Precision& precision, const std::string& of_what);

/// Lists `options` under the heading `group` in the help.
void put_in_group(const std::string& group, std::initializer_list<CLI::Option*> options);

}  // namespace yoke::cli
