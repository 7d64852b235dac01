#include "support/completion.hpp"

namespace yoke::cli {
namespace {

/// From a type such as "local|global". Words in capitals stand for something else, as in "K|never".
std::vector<std::string> choices_of(const CLI::Option& option) {
  std::vector<std::string> choices = CLI::detail::split(option.get_type_name(), '|');
  std::erase_if(choices, [](const std::string& word) { return word != CLI::detail::to_lower(word); });
  return choices;
}

std::vector<std::string> candidates(const CLI::App& command, const std::string& previous, const std::string& begun) {
  const CLI::Option* awaiting = previous.starts_with('-') ? command.get_option_no_throw(previous) : nullptr;
  if (awaiting && awaiting->get_items_expected_max() > 0) return choices_of(*awaiting);

  std::vector<std::string> words;
  if (!begun.starts_with('-')) {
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
