#pragma once

// Classifies executable statements, parses their expressions, and pairs the ends of their constructs.

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "frontend/directive.hpp"
#include "frontend/source.hpp"
#include "syntax/expression.hpp"

namespace yoke::dvmh {

struct Scope;

struct Statement {
  enum class Kind {
    declaration,  ///< Anything that is not executed, including the first and last statements of a unit.
    pragma,
    directive,
    other,               ///< An executable statement whose expressions are not parsed.
    assignment,          ///< The operands are the two sides.
    pointer_assignment,  ///< Likewise.
    call,
    if_then,
    else_if,
    else_branch,
    end_if,
    counted_do,  ///< The operands are the variable, the start, the end and the step.
    while_do,    ///< An endless loop has no operand.
    end_do,
    select,
    select_branch,
    end_select,
    masked,  ///< The start of a WHERE, FORALL or DO CONCURRENT construct.
    end_masked,
    block,  ///< The start of a BLOCK, or of an ASSOCIATE with its pairs as operands.
    end_block,
    no_operation,
    jump,  ///< A GOTO or an arithmetic IF. The operand, if any, chooses among `targets`.
    cycle,
    exit,
    unit_return,
    stop,
    error_stop,
    allocate,
    deallocate,
    input,   ///< The first operand holds the specifiers, in parentheses. The items follow.
    output,  ///< Likewise.
  };

  bool is(Kind other) const { return kind == other; }
  bool is(Directive::Kind other) const { return directive && directive->kind == other; }
  bool starts_branch() const { return is(Kind::else_if) || is(Kind::else_branch) || is(Kind::select_branch); }
  bool ends_construct() const {
    return is(Kind::end_if) || is(Kind::end_do) || is(Kind::end_select) || is(Kind::end_block) || is(Kind::end_masked);
  }
  /// Returns the statement that ends the construct that this one starts.
  const Statement& end() const { return *(this + length); }

  SourceText source;
  Kind kind = Kind::declaration;
  std::string construct;  ///< The name of the construct that it starts, or that CYCLE or EXIT refers to.
  std::vector<Expr> operands;
  std::vector<int> targets;  ///< The labels to which it may jump.
  std::shared_ptr<const Directive> directive;
  Scope* scope = nullptr;
  std::size_t length = 0;  ///< If it starts a construct, how many statements later that ends.
};

/// Returns whether squeezed text is an assignment, a pointer assignment or a statement function.
bool is_assignment(std::string_view squeezed);

/// Parses executable statements, and brings them into one form: a logical IF becomes a block, and every DO ends with an
/// END DO of its own.
class StatementParser {
 public:
  static constexpr std::size_t max_nesting = 200;

  explicit StatementParser(std::vector<Statement>& statements) : statements_(statements) {}

  /// Appends the one or more statements that stand for `source`. What it cannot parse gets the kind `other`.
  void add(SourceText source, Scope* scope);
  /// Throws `CompileError` if a construct is still open.
  void check_closed() const;

 private:
  struct OpenConstruct {
    std::size_t start;
    Statement::Kind end;
    int label;
  };

  void append(Statement statement, int end_label);

  std::vector<Statement>& statements_;
  std::vector<OpenConstruct> open_;
};

/// Returns the words of a statement that may be names.
std::vector<std::string> words_in(const SourceText& source);

}  // namespace yoke::dvmh
