#pragma once

// Spells Fortran expressions in C++, with the help of `yoke/dvmh/intrinsics.hpp`.

#include "translator/parallel_loop.hpp"

namespace yoke::dvmh {

/// Gives expressions the C++ names of their symbols, and sees to it that those are declared.
class CudaNames {
 public:
  /// Returns the name of a variable or a constant.
  virtual std::string data_name(const Symbol& symbol) = 0;
  /// Returns the name of a procedure or a statement function.
  virtual std::string procedure_name(const Symbol& symbol) = 0;

 protected:
  ~CudaNames() = default;
};

/// Translates the expressions of one statement. All functions throw `Obstacle` for what has no translation.
class CudaExpressions {
 public:
  CudaExpressions(Scope& scope, Location where, CudaNames& names, Analyses& analyses)
      : scope_(scope), where_(std::move(where)), names_(names), analyses_(analyses) {}

  /// Translates an expression whose value is a single number.
  std::string scalar(const Expr& expr);
  std::string scalars(std::span<const Expr> list);
  /// Translates a call of a function or a subroutine.
  std::string call(const Expr& expr);
  /// Translates an assignment, which may be one of arrays.
  std::string assignment(const Expr& left, const Expr& right);
  std::string type_of(const Symbol& symbol);

  [[noreturn]] void refuse(const std::string& reason) const { throw Obstacle(where_, reason); }

 private:
  std::string type_name(Type::Base base, std::optional<std::int64_t> kind, const std::string& subject) const;
  std::string literal(const Expr& expr);
  std::string operation(const Expr& expr);
  std::string designator(const Expr& expr);
  std::string intrinsic(const Expr& expr);
  std::optional<std::string> conversion(const Expr& expr);
  std::string array_reduction(const Expr& expr);
  std::string array_argument(const Expr& actual, const Symbol& dummy);
  bool has_complex(const Expr& expr) const;
  /// Returns loops over the elements of `shape` around what `body` makes of the elements of `operands`.
  std::string for_elements(const Expr& shape, std::span<const Expr> operands,
                           const std::function<std::string(std::span<const std::string>)>& body);

  Scope& scope_;
  Location where_;
  CudaNames& names_;
  Analyses& analyses_;
};

/// Returns whether a procedure may assign its scalar dummy, which C++ must then take by reference.
bool is_passed_by_reference(const Symbol& dummy, Effects& effects);

}  // namespace yoke::dvmh
