#include "frontend/statement.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "syntax/parser.hpp"

namespace yoke::dvmh {
namespace {

using StatementKind = Statement::Kind;

struct Keyword {
  std::string_view word;
  StatementKind kind;
};

// After these keywords comes nothing that the compiler needs. A keyword comes before those that are its prefixes.
constexpr std::array<Keyword, 19> plain_keywords{{
    {"elsewhere(", StatementKind::other},
    {"else", StatementKind::else_branch},
    {"endif", StatementKind::end_if},
    {"enddo", StatementKind::end_do},
    {"endselect", StatementKind::end_select},
    {"endwhere", StatementKind::end_masked},
    {"endforall", StatementKind::end_masked},
    {"endblock", StatementKind::end_block},
    {"endassociate", StatementKind::end_block},
    {"casedefault", StatementKind::select_branch},
    {"classdefault", StatementKind::select_branch},
    {"classis(", StatementKind::select_branch},
    {"typeis(", StatementKind::select_branch},
    {"rank", StatementKind::select_branch},
    {"block", StatementKind::block},
    {"continue", StatementKind::no_operation},
    {"format(", StatementKind::declaration},
    {"data", StatementKind::declaration},
    {"doconcurrent(", StatementKind::masked},
}};

// After these keywords comes a list, which may be empty. A keyword that ends with a parenthesis has it in parentheses.
constexpr std::array<Keyword, 11> listing_keywords{{
    {"elseif(", StatementKind::else_if},
    {"selectcase(", StatementKind::select},
    {"selecttype(", StatementKind::select},
    {"selectrank(", StatementKind::select},
    {"case(", StatementKind::select_branch},
    {"associate(", StatementKind::block},
    {"deallocate(", StatementKind::deallocate},
    {"call", StatementKind::call},
    {"return", StatementKind::unit_return},
    {"stop", StatementKind::stop},
    {"errorstop", StatementKind::error_stop},
}};

/// Parses one executable statement, other than a logical IF.
class OneStatement {
 public:
  explicit OneStatement(Statement& made) : made_(made), parser_(made.source.squeezed) {}

  /// Returns the label at which a DO ends, or 0.
  int parse() {
    take_construct_name();
    if (is_assignment(parser_.rest())) {
      made_.operands.push_back(parser_.designator());
      made_.kind =
          parser_.take("=>") || !parser_.take("=") ? StatementKind::pointer_assignment : StatementKind::assignment;
      made_.operands.push_back(parser_.expression());
      parser_.expect_end();
    } else if (parser_.sees("do") && !parser_.sees("doconcurrent(")) {
      return parse_do();
    } else if (!parse_listing() && !parse_control() && !parse_transfer()) {
      parse_plain();
    }
    return 0;
  }

 private:
  void take_construct_name() {
    Parser ahead = parser_;
    if (!is_letter(ahead.peek())) return;
    std::string name = ahead.name();
    if (ahead.sees("::") || !ahead.take(":")) return;
    made_.construct = std::move(name);
    parser_ = ahead;
  }

  int parse_do() {
    parser_.expect("do");
    const int label = parser_.take_number().value_or(0);
    parser_.take(",");
    made_.kind = parser_.sees("concurrent(") ? StatementKind::masked : StatementKind::while_do;
    if (label != 0) {
      SourceText& source = made_.source;
      const int own_label = source.label;
      const std::string name = made_.construct.empty() ? "" : made_.construct + ": ";
      source = SourceText::generated(source.where, name + "do " + source.spelling(parser_.position()));
      source.label = own_label;
      OneStatement(made_).parse();
    } else if (parser_.has_outside_brackets("=")) {
      made_.kind = StatementKind::counted_do;
      Expr variable = parser_.designator();
      parser_.expect("=");
      made_.operands = parser_.list();
      made_.operands.insert(made_.operands.begin(), std::move(variable));
      if (made_.operands.size() == 3) made_.operands.push_back(integer_expr(1));
      if (made_.operands.size() != 4) parser_.fail("the range of a loop");
    } else if (parser_.take("while")) {
      parse_condition();
    }
    return label;
  }

  void parse_condition() {
    parser_.expect("(");
    made_.operands.push_back(parser_.expression());
    parser_.expect(")");
  }

  bool parse_listing() {
    for (const auto& [word, kind] : listing_keywords) {
      if (!parser_.take(word)) continue;
      made_.kind = kind;
      if (!parser_.at_end() || kind == StatementKind::call) made_.operands = parser_.list();
      word.ends_with('(') ? parser_.expect(")") : parser_.expect_end();
      for (const Expr& argument :
           kind == StatementKind::call ? made_.operands[0].arguments() : std::span<const Expr>()) {
        if (argument.is(Expr::Kind::star))
          made_.targets.push_back(Parser(argument.text.substr(1)).take_number().value_or(0));
      }
      return true;
    }
    if (!parser_.take("allocate(")) return false;
    made_.kind = StatementKind::allocate;
    if (parser_.has_outside_brackets("::")) {
      parser_.designator();
      parser_.expect("::");
    }
    made_.operands = parser_.list();
    return true;
  }

  void take_labels() {
    for (std::optional<int> label; (label = parser_.take_number()); parser_.take(",")) made_.targets.push_back(*label);
    if (made_.targets.empty()) parser_.fail("a label");
  }

  bool parse_control() {
    if (parser_.sees("if(") && parser_.take("if")) {
      made_.kind = parser_.rest().ends_with("then") ? StatementKind::if_then : StatementKind::jump;
      parse_condition();
      if (made_.is(StatementKind::jump)) take_labels();
    } else if (parser_.take("goto")) {
      made_.kind = StatementKind::jump;
      const bool is_computed = parser_.take("(");
      take_labels();
      if (is_computed && (parser_.take("),") || parser_.take(")"))) made_.operands.push_back(parser_.expression());
    } else if (parser_.sees("cycle") || parser_.sees("exit")) {
      made_.kind = parser_.take("cycle") || !parser_.take("exit") ? StatementKind::cycle : StatementKind::exit;
      made_.construct = parser_.rest();
    } else if (parser_.take("where") || parser_.take("forall")) {
      parser_.skip_brackets();
      made_.kind = parser_.at_end() ? StatementKind::masked : StatementKind::other;
    } else {
      return false;
    }
    return true;
  }

  bool parse_transfer() {
    const bool prints = parser_.take("print");
    const bool reads = !prints && parser_.take("read");
    if (!prints && !reads && !parser_.take("write")) return false;
    made_.kind = reads ? StatementKind::input : StatementKind::output;
    Expr specifiers{Expr::Kind::parentheses};
    specifiers.operands = !prints && parser_.peek() == '(' ? parser_.arguments() : std::vector{parser_.argument()};
    parser_.take(",");
    if (!parser_.at_end()) made_.operands = parser_.list();
    parser_.expect_end();
    made_.operands.insert(made_.operands.begin(), std::move(specifiers));
    return true;
  }

  void parse_plain() {
    const auto* keyword =
        std::ranges::find_if(plain_keywords, [&](const Keyword& each) { return parser_.sees(each.word); });
    made_.kind = keyword == plain_keywords.end() ? StatementKind::other : keyword->kind;
  }

  Statement& made_;
  Parser parser_;
};

/// Returns where the action of a logical IF starts, or 0 for any other statement.
std::size_t action_of_logical_if(std::string_view squeezed) {
  Parser parser(squeezed);
  if (!parser.sees("if(") || is_assignment(squeezed)) return 0;
  try {
    parser.take("if");
    parser.skip_brackets();
  } catch (const SyntaxError&) {
    return 0;
  }
  return is_letter(parser.peek()) && parser.rest() != "then" ? parser.position() : 0;
}

std::optional<StatementKind> end_of(const Statement& start) {
  switch (start.kind) {
    case StatementKind::if_then: return StatementKind::end_if;
    case StatementKind::counted_do:
    case StatementKind::while_do: return StatementKind::end_do;
    case StatementKind::select: return StatementKind::end_select;
    case StatementKind::block: return StatementKind::end_block;
    case StatementKind::masked:
      return start.source.squeezed.find("doconcurrent(") == std::string::npos ? StatementKind::end_masked
                                                                              : StatementKind::end_do;
    default: return std::nullopt;
  }
}

}  // namespace

bool is_assignment(std::string_view squeezed) {
  Parser parser(squeezed);
  try {
    do {
      if (!is_letter(parser.peek())) return false;
      parser.name();
      while (parser.peek() == '(' || parser.peek() == '[') parser.skip_brackets();
    } while (parser.take("%"));
  } catch (const SyntaxError&) {
    return false;
  }
  return parser.take("=") && !parser.has_outside_brackets(",");
}

void StatementParser::add(SourceText source, Scope* scope) {
  const int label = source.label;
  const Location where = source.where;
  const auto add_one = [&](SourceText text) {
    Statement statement{.source = std::move(text), .scope = scope};
    int end_label = 0;
    try {
      end_label = OneStatement(statement).parse();
    } catch (const SyntaxError& error) {
      if (end_of(statement) || statement.is(StatementKind::else_if)) throw CompileError(where, error.what());
      statement = {.source = std::move(statement.source), .kind = StatementKind::other, .scope = scope};
    }
    append(std::move(statement), end_label);
  };
  if (const std::size_t action = action_of_logical_if(source.squeezed)) {
    SourceText condition = SourceText::generated(where, source.spelling(0, action) + " then");
    condition.label = label;
    add_one(std::move(condition));
    add_one(SourceText::generated(where, source.spelling(action)));
    add_one(SourceText::generated(where, "end if"));
  } else {
    add_one(std::move(source));
  }
  while (label != 0 && !open_.empty() && open_.back().label == label) {
    add_one(SourceText::generated(where, "end do " + statements_[open_.back().start].construct));
  }
}

void StatementParser::append(Statement statement, int end_label) {
  const bool is_masked = !open_.empty() && open_.back().end == StatementKind::end_masked;
  if (is_masked && statement.is(StatementKind::else_branch)) statement.kind = StatementKind::other;
  const bool is_branch = statement.starts_branch();
  if (statement.ends_construct() || is_branch) {
    const StatementKind end = !is_branch                                   ? statement.kind
                              : statement.is(StatementKind::select_branch) ? StatementKind::end_select
                                                                           : StatementKind::end_if;
    if (open_.empty() || open_.back().end != end) {
      throw CompileError(statement.source.where, "this statement belongs to no open construct");
    }
  }
  if (statement.ends_construct()) {
    statements_[open_.back().start].length = statements_.size() - open_.back().start;
    open_.pop_back();
  } else if (const std::optional<StatementKind> end = end_of(statement)) {
    if (open_.size() == max_nesting) throw CompileError(statement.source.where, "constructs are nested over 200 deep");
    open_.push_back({statements_.size(), *end, end_label});
  }
  statements_.push_back(std::move(statement));
}

void StatementParser::check_closed() const {
  if (!open_.empty()) throw CompileError(statements_[open_.back().start].source.where, "this construct has no end");
}

std::vector<std::string> words_in(const SourceText& source) {
  std::vector<std::string> words;
  // Squeezing joins a name to the keyword before it, and fixed form may have blanks within a name.
  for (const std::string_view text : {std::string_view(source.text), std::string_view(source.squeezed)}) {
    std::string word;
    char quote = 0;
    for (std::size_t at = 0; at <= text.size(); ++at) {
      const auto character =
          static_cast<char>(at < text.size() ? std::tolower(static_cast<unsigned char>(text[at])) : ' ');
      if (quote == 0 && (word.empty() ? is_letter(character) : is_in_name(character))) {
        word += character;
      } else if (!word.empty()) {
        words.push_back(std::exchange(word, {}));
      }
      if (character == quote) {
        quote = 0;
      } else if (quote == 0 && (character == '\'' || character == '"')) {
        quote = character;
      }
    }
  }
  return words;
}

}  // namespace yoke::dvmh
