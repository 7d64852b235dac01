#include "models/paml.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/text_input.hpp"
#include "io/characters.hpp"
#include "models/model.hpp"
#include "models/published.hpp"
#include "text/numbers.hpp"
#include "yoke/error.hpp"

namespace yoke::phylo {
namespace {

constexpr std::size_t paml_numbers = pairs_of_amino_acids + 20;

/// Appends the numbers in `text` until there are enough, and ignores the notes that may follow them. If it meets a word
/// that is not a finite, non-negative number, it returns that word.
std::optional<std::string_view> append_numbers(std::string_view text, std::vector<double>& numbers) {
  while (numbers.size() < paml_numbers) {
    const std::string_view word = io::take_word(text);
    if (word.empty()) break;
    const std::optional<double> value = parse_number<double>(word);
    if (!value || !std::isfinite(*value) || *value < 0) return word;
    numbers.push_back(*value);
  }
  return std::nullopt;
}

ProteinMatrix matrix_of(std::string_view name, const std::vector<double>& numbers) {
  const auto middle = numbers.begin() + pairs_of_amino_acids;
  return {std::string(name), {numbers.begin(), middle}, normalized({middle, numbers.end()})};
}

}  // namespace

ProteinMatrix read_paml(const std::string& path) {
  constexpr std::string_view layout = "a PAML file has 190 exchangeabilities and then 20 frequencies, none negative";
  constexpr std::size_t max_line_bytes = 1 << 16;
  files::TextInput input(path);
  std::vector<double> numbers;
  while (numbers.size() < paml_numbers && !input.at_end()) {
    std::string line;
    input.read_line([&](std::string_view piece) {
      if (line.append(piece).size() > max_line_bytes) files::reject_line(path, input.line(), "the line passes 64 KiB");
    });
    if (const std::optional<std::string_view> word = append_numbers(line, numbers)) {
      files::reject_line(path, input.line(), fmt::format("{} does not fit; {}", files::excerpt(*word), layout));
    }
  }
  if (numbers.size() < paml_numbers) throw BadInput(fmt::format("{} has {} numbers; {}", path, numbers.size(), layout));
  if (const double sum = std::reduce(numbers.begin() + pairs_of_amino_acids, numbers.end()); std::abs(sum - 1) > 0.02) {
    throw BadInput(fmt::format("{}: the frequencies add up to {:g}, and not to 1; {}", path, sum, layout));
  }
  ProteinMatrix matrix = matrix_of(path, numbers);
  if (std::ranges::max(matrix.exchangeabilities) == 0) throw BadInput(path + ": all exchangeabilities are 0");
  return matrix;
}

std::optional<ProteinMatrix> built_in_matrix(std::string_view name) {
  if (name == "POISSON") return matrix_of("Poisson", std::vector(paml_numbers, 1.0));
  for (std::string_view text : published_matrix_files()) {
    for (std::size_t mark = text.find('>'); mark != std::string_view::npos; mark = text.find('>')) {
      text.remove_prefix(mark + 1);
      const std::string_view own_name = io::take_word(text);
      if (io::in_upper_case(std::string(own_name)) != name) continue;
      std::vector<double> numbers;
      append_numbers(text.substr(text.find('\n')), numbers);
      return matrix_of(own_name, numbers);
    }
  }
  return std::nullopt;
}

}  // namespace yoke::phylo
