#pragma once

// Evaluates the descriptions of subscripts that the compiler has written; see `translator/subscripts.hpp`.

#include <string>
#include <vector>

#include "runtime/index_box.hpp"
#include "syntax/expression.hpp"

namespace yoke::dvmh {

/// Parses a description: items with commas between them, in which blanks do not count.
std::vector<Expr> parse_description(std::string_view text);
/// Returns the names in such a list.
std::vector<std::string> parse_names(std::string_view text);

/// The values `factor * i + offset`, where i is one of a loop's indices. A factor of 0 means that no index is involved,
/// or that the subscript is not linear.
struct LinearForm {
  bool is_exact() const { return offset.low == offset.high; }

  std::size_t index = 0;
  Index factor = 0;
  Range offset;
};

/// Gives the names in descriptions their meanings.
struct SubscriptContext {
  /// Returns a range that holds the subscript's values, when the indices run over `iterations`.
  Range range_of(const Expr& subscript, const IndexBox& iterations) const;
  /// Returns a form that holds them.
  LinearForm linear_form_of(const Expr& subscript, const IndexBox& iterations) const;

  std::span<const std::string> index_names;
  std::span<const std::string> value_names;
  std::span<const Index> values;
};

}  // namespace yoke::dvmh
