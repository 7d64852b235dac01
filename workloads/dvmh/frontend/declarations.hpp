#pragma once

// Parses the statements that declare names, and enters them into a scope.

#include <functional>

#include "frontend/scope.hpp"
#include "syntax/parser.hpp"

namespace yoke::dvmh {

/// Returns the module of that name, or null if it is out of view.
using FindModule = std::function<Scope*(const std::string& name)>;

/// Parses a type, such as `real*8` or `type(point)`, if one comes next.
std::optional<Type> take_type(Parser& parser);

/// Reads the declarations of one file.
class DeclarationParser {
 public:
  explicit DeclarationParser(FindModule find_module) : find_module_(std::move(find_module)) {}

  /// Enters what a statement declares into `scope`. Returns false if it is no declaration, and throws `SyntaxError` if
  /// it is one that this parser cannot read.
  bool parse(std::string_view squeezed, Scope& scope);

 private:
  void parse_use(Parser& parser, Scope& scope) const;
  void parse_common(Parser& parser, Scope& scope);
  void parse_enumerators(Parser& parser, Scope& scope);

  FindModule find_module_;
  std::map<std::pair<const Scope*, std::string>, int> common_lengths_;
  std::string last_enumerator_;
};

}  // namespace yoke::dvmh
