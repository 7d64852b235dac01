#pragma once

// Describes subscripts to the run-time library, which evaluates them over each device's iterations.
//
// A description is a Fortran expression in the loop's indices and in named values. `hull(x, y)` is anything from the
// least to the greatest of its arguments. A whole subscript may be `:` for every index, or `*` for an unknown one.

#include <map>
#include <set>

#include "frontend/constants.hpp"
#include "frontend/effects.hpp"

namespace yoke::dvmh {

/// The integers that descriptions refer to. They are evaluated before the loop or the mapping.
class NamedValues {
 public:
  /// Returns the name of an expression: itself if it is a name, and otherwise one like `$2`.
  std::string name_of(const Expr& expr);
  bool empty() const { return names_.empty(); }
  /// Returns the two arguments that pass the names and the values.
  std::string arguments() const;

 private:
  std::vector<std::string> names_;
  std::vector<std::string> values_;
  std::map<std::string, std::string> known_;
};

/// Describes the subscripts of ALIGN or ON, in which all but `indices` can be evaluated beforehand.
std::string describe_target(const Expr& target, std::span<const std::string> indices, NamedValues& values);

/// Describes the subscripts in the body of one loop. It follows integer temporaries and the ranges of inner loops.
class SubscriptTracer {
 public:
  SubscriptTracer(std::span<const Statement> body, std::set<const Symbol*> indices, Effects& effects,
                  Constants& constants, NamedValues& values);

  /// Describes a use of an array in a statement, as in `u(i - 1, hull(1, 5))`.
  std::string describe(const VariableUse& use, const Statement& statement);
  /// Describes an integer expression in a statement, or returns nothing if it cannot be followed.
  std::optional<std::string> describe(const Expr& expr, const Statement& statement);

 private:
  using Text = std::optional<std::string>;

  void add_definitions(const Statement& statement, Effects& effects);
  Text describe_name(const Expr& name, const Statement& statement);
  Text describe_applied(const Expr& expr, const Statement& statement);
  Text describe_definition(const Statement& definition);
  /// Describes expressions, as the arguments of `function`.
  Text describe_all(std::string_view function, std::span<const Expr> list, const Statement& statement);

  std::set<const Symbol*> indices_;
  Constants& constants_;
  NamedValues& values_;
  /// The statements that may write each variable, and the innermost counted loop around each statement.
  std::map<const Symbol*, std::vector<const Statement*>> definitions_;
  std::map<const Statement*, const Statement*> loops_around_;
  std::map<const Statement*, Text> described_;
  unsigned depth_ = 0;
};

}  // namespace yoke::dvmh
