#include "support/completion.hpp"

namespace yoke::cli {
namespace {

/// Returns the choices in an option's type name, such as "local|global". It omits placeholders in capitals, such as the
/// K of "K|never".
std::vector<std::string> choices_of(const CLI::Option& option) {
  std::vector<std::string> choices = CLI::detail::split(option.get_type_name(), '|');
  std::erase_if(choices, [](const std::string& word) { return word != CLI::detail::to_lower(word); });
  return choices;
}

std::vector<std::string> candidates(const CLI::App& command, const std::string& previous,
                                    const std::string& partial_word) {
  const CLI::Option* previous_option = previous.starts_with('-') ? command.get_option_no_throw(previous) : nullptr;
  if (previous_option && previous_option->get_items_expected_max() > 0) return choices_of(*previous_option);

  std::vector<std::string> words;
  if (!partial_word.starts_with('-')) {
    for (const CLI::App* inner : command.get_subcommands({})) words.push_back(inner->get_name());
    return words;
  }
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) words.push_back("--" + name);
  }
  return words;
}

}  // namespace

std::vector<std::string> completions(const CLI::App& program, std::span<const std::string> words) {
  const CLI::App* command = &program;
  std::string previous;
  for (const std::string& word : words.first(words.size() - 1)) {
    const auto inner = command->get_subcommands([&](const CLI::App* each) { return each->get_name() == word; });
    if (!inner.empty()) command = inner.front();
    if (word != "=") previous = word;  // bash makes three words of --mode=local
  }
  std::vector<std::string> found = candidates(*command, previous, words.back());
  std::erase_if(found, [&](const std::string& word) { return !word.starts_with(words.back()); });
  return found;
}

}  // namespace yoke::cli
