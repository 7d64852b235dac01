#pragma once

#include <optional>
#include <stdexcept>

#include "syntax/expression.hpp"

namespace yoke::dvmh {

/// The text is not what the parser expected. The message has no file or line.
struct SyntaxError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline bool is_digit(char character) { return character >= '0' && character <= '9'; }
inline bool is_letter(char character) { return character >= 'a' && character <= 'z'; }
inline bool is_in_name(char character) {
  return is_letter(character) || is_digit(character) || character == '_' || character == '$';
}

/// A cursor in *squeezed* text, which has no blanks or capitals outside its strings. Blanks do not count in fixed form,
/// so one parser serves both forms that way.
///
/// The functions that need something throw `SyntaxError` if it is not there.
class Parser {
 public:
  /// These limits keep the recursion of the parser, and of all that walks its trees, within the stack.
  static constexpr unsigned max_nesting = 200;
  static constexpr unsigned max_height = 1000;

  explicit Parser(std::string_view text) : text_(text) {}

  std::size_t position() const { return at_; }
  std::string_view rest() const { return text_.substr(at_); }
  bool at_end() const { return at_ == text_.size(); }
  /// Returns the next character, or 0 at the end.
  char peek() const { return at_end() ? '\0' : text_[at_]; }
  bool sees(std::string_view word) const { return rest().starts_with(word); }
  /// Returns whether `word` comes later in the text, outside strings and brackets.
  bool has_outside_brackets(std::string_view word) const;

  /// Skips `word` if it comes next, and returns whether it did.
  bool take(std::string_view word);
  void expect(std::string_view word);
  void expect_end() const;
  /// Skips from an opening bracket to the end of its partner.
  void skip_brackets();
  /// Takes the digits that come next, as a label or a length.
  std::optional<int> take_number();

  std::string name();
  Expr expression();
  /// Parses a name with any subscripts and components.
  Expr designator();
  /// Parses an item of a list, which may also be a range, a star or have a keyword.
  Expr argument();
  /// Parses items with commas between them.
  std::vector<Expr> list();
  /// Parses a list in parentheses, which may be empty.
  std::vector<Expr> arguments();

  [[noreturn]] void fail(std::string_view expected) const;

 private:
  Expr operation(int lowest_level);
  Expr operand(int lowest_level);
  Expr primary();
  Expr number();
  Expr with_suffixes(Expr base);
  Expr in_parentheses();
  Expr constructor(std::string_view closer);
  std::string_view take_string();
  /// Returns the operator in dots that comes next, such as `.and.`, or nothing.
  std::string_view dotted_word() const;
  /// Returns whether a name and then a single `=` come next.
  bool sees_keyword() const;

  std::string_view text_;
  std::size_t at_ = 0;
  unsigned nesting_ = 0;
};

}  // namespace yoke::dvmh
