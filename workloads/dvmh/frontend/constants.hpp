#pragma once

// Evaluates the integer constants that kinds and bounds are made of.

#include <cstdint>
#include <optional>

#include "frontend/scope.hpp"

namespace yoke::dvmh {

/// The kinds of types that name none. gfortran has options that change them.
struct DefaultKinds {
  int integer = 4;
  int real = 4;
  int double_precision = 8;
};

/// The bounds of one dimension.
struct Bounds {
  std::int64_t lower;
  std::int64_t upper;
};

/// Each function returns nothing for what is no constant, or is too involved.
class Constants {
 public:
  explicit Constants(const DefaultKinds& defaults) : defaults_(defaults) {}

  const DefaultKinds& defaults() const { return defaults_; }
  std::optional<std::int64_t> value_of(const Expr& expr, Scope& scope);
  std::optional<std::int64_t> kind_of(const Symbol& symbol);
  /// Returns the kind of a literal or of a variable.
  std::optional<std::int64_t> kind_of(const Expr& expr, Scope& scope);
  std::optional<Bounds> bounds_of(const Symbol& array, std::size_t dimension);
  bool has_constant_bounds(const Symbol& array);

 private:
  std::optional<std::int64_t> value_of(const Symbol* constant);
  std::optional<std::int64_t> value_of_call(const Expr& call, Scope& scope);
  std::optional<std::int64_t> selected_real_kind(const Expr& call, Scope& scope);

  DefaultKinds defaults_;
  std::map<const Symbol*, std::optional<std::int64_t>> values_;
  unsigned depth_ = 0;
};

}  // namespace yoke::dvmh
