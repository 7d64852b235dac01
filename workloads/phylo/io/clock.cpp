#include "io/clock.hpp"

#include <fmt/format.h>

#include <cmath>
#include <vector>

#include "text/numbers.hpp"

namespace yoke::phylo::io {
namespace {

/// A value that may turn a length into substitutions. Among several, the one of the highest rank counts.
struct Candidate {
  enum class Rank { other_rate, default_rate, rate, effective_length };

  Rank rank;
  std::string_view key;
  std::string_view value;
};

/// Removes the next item from annotations, and returns it. Items end at brackets, and at commas outside braces.
std::string_view take_item(std::string_view& text) {
  std::size_t size = 0;
  for (int braces = 0; size < text.size() && text[size] != ']' && (text[size] != ',' || braces > 0); ++size)
    braces += text[size] == '{' ? 1 : text[size] == '}' ? -1 : 0;
  std::string_view item = text.substr(0, size);
  text.remove_prefix(std::min(size + 1, text.size()));
  if (item.starts_with("[&")) item.remove_prefix(2);
  return trimmed(item);
}

std::optional<Candidate> candidate_in(std::string_view item) {
  using Rank = Candidate::Rank;
  if (item.starts_with("B ")) {
    take_word(item);
    const std::string_view key = take_word(item);
    return Candidate{Rank::effective_length, key, trimmed(item)};
  }
  const std::size_t equals = item.find('=');
  const std::string_view key = trimmed(item.substr(0, equals));
  if (equals == std::string_view::npos || (key != "rate" && !key.ends_with(".rate"))) return std::nullopt;
  const Rank rank = key == "rate" ? Rank::rate : key == "default.rate" ? Rank::default_rate : Rank::other_rate;
  return Candidate{rank, key, trimmed(item.substr(equals + 1))};
}

}  // namespace

void ClockAnnotations::apply(const Scanner& scanner, Tree::Node& node) {
  std::vector<Candidate> best;
  for (std::string_view rest = scanner.annotations(); !rest.empty();) {
    const std::string_view item = take_item(rest);
    has_heights_ = has_heights_ || item.starts_with("height=");
    const std::optional<Candidate> candidate = candidate_in(item);
    if (!candidate || (!best.empty() && candidate->rank < best[0].rank)) continue;
    if (!best.empty() && candidate->rank > best[0].rank) best.clear();
    best.push_back(*candidate);
  }
  if (best.empty() || !node.length) return;
  if (best.size() > 1) {
    scanner.reject(fmt::format("a branch has the clocks {} and {}; remove those of other alignments",
                               files::excerpt(best[0].key), files::excerpt(best[1].key)));
  }
  const double value = parse_number<double>(best[0].value).value_or(-1);
  const double length = best[0].rank == Candidate::Rank::effective_length ? value : value * *node.length;
  if (value < 0 || !std::isfinite(length)) {
    scanner.reject(fmt::format("the {} of a branch is {}; it must be a finite number of 0 or more",
                               files::excerpt(best[0].key), files::excerpt(best[0].value)));
  }
  node.length = length;
  ++rated_;
}

void ClockAnnotations::finish(const Scanner& scanner, Tree& tree) const {
  tree.is_in_time = rated_ == 0 && (has_heights_ || tree.name.starts_with("STATE_"));
  if (rated_ == 0) return;
  const auto needs_rate = [](const Tree::Node& node) { return node.length.value_or(0) != 0; };
  if (std::count_if(tree.nodes.begin() + 1, tree.nodes.end(), needs_rate) > static_cast<std::ptrdiff_t>(rated_))
    scanner.reject("only some of the tree's branches have a clock rate; give each one, or none");
}

}  // namespace yoke::phylo::io
