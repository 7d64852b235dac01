#include "syntax/parser.hpp"

#include <algorithm>
#include <array>

namespace yoke::dvmh {
namespace {

using ExprKind = Expr::Kind;

// The levels of precedence, from the loosest.
enum Level {
  defined,
  equivalence,
  disjunction,
  conjunction,
  negation,
  relation,
  joining,
  sum,
  product,
  power,
  tightest
};

struct Operator {
  std::string_view spelling;
  Level level;
  std::string_view symbol = spelling;
};

// A spelling comes before those that are its prefixes.
constexpr std::array<Operator, 23> binary_operators{{
    {"**", power},
    {"//", joining},
    {"/=", relation},
    {"==", relation},
    {"<=", relation},
    {">=", relation},
    {"<", relation},
    {">", relation},
    {"*", product},
    {"/", product},
    {"+", sum},
    {"-", sum},
    {".eq.", relation, "=="},
    {".ne.", relation, "/="},
    {".lt.", relation, "<"},
    {".le.", relation, "<="},
    {".gt.", relation, ">"},
    {".ge.", relation, ">="},
    {".and.", conjunction},
    {".or.", disjunction},
    {".eqv.", equivalence},
    {".neqv.", equivalence},
    {".xor.", equivalence, ".neqv."},
}};

Expr node(ExprKind kind, std::string_view text, std::vector<Expr> operands) {
  Expr made{kind, std::string(text), std::move(operands)};
  for (const Expr& operand : made.operands) made.height = std::max(made.height, operand.height + 1);
  if (made.height > Parser::max_height) throw SyntaxError("an expression has over 1000 operations in a row");
  return made;
}

/// Moves expressions into a vector, which a list in braces would copy.
template <class... Exprs>
std::vector<Expr> moved(Exprs&&... exprs) {
  std::vector<Expr> all;
  (all.push_back(std::forward<Exprs>(exprs)), ...);
  return all;
}

bool is_quote(char character) { return character == '\'' || character == '"'; }
bool is_opening(char character) { return character == '(' || character == '['; }
bool is_closing(char character) { return character == ')' || character == ']'; }

}  // namespace

bool Parser::has_outside_brackets(std::string_view word) const {
  int depth = 0;
  for (std::size_t at = at_; at < text_.size() && depth >= 0; ++at) {
    if (depth == 0 && text_.substr(at).starts_with(word)) return true;
    if (is_quote(text_[at])) at = std::min(text_.find(text_[at], at + 1), text_.size() - 1);
    depth += is_opening(text_[at]) ? 1 : is_closing(text_[at]) ? -1 : 0;
  }
  return false;
}

bool Parser::take(std::string_view word) {
  if (!sees(word)) return false;
  at_ += word.size();
  return true;
}

void Parser::expect(std::string_view word) {
  if (!take(word)) fail("'" + std::string(word) + "'");
}

void Parser::expect_end() const {
  if (!at_end()) fail("the end of the line");
}

void Parser::fail(std::string_view expected) const {
  const std::string found = at_end() ? "the end of the line" : "'" + std::string(rest().substr(0, 30)) + "'";
  throw SyntaxError("expected " + std::string(expected) + ", but found " + found);
}

void Parser::skip_brackets() {
  int depth = 0;
  do {
    if (at_end()) fail("')'");
    depth += is_opening(peek()) ? 1 : is_closing(peek()) ? -1 : 0;
    if (is_quote(peek())) {
      take_string();
    } else {
      ++at_;
    }
  } while (depth > 0);
}

std::optional<int> Parser::take_number() {
  if (!is_digit(peek())) return std::nullopt;
  int number = 0;
  for (; is_digit(peek()); ++at_) number = std::min(10 * number + (peek() - '0'), 99'999'999);
  return number;
}

std::string Parser::name() {
  if (!is_letter(peek()) && peek() != '$') fail("a name");
  const std::size_t begin = at_;
  while (is_in_name(peek())) ++at_;
  return std::string(text_.substr(begin, at_ - begin));
}

std::string_view Parser::take_string() {
  const std::size_t begin = at_;
  const char quote = peek();
  while (peek() == quote) {  // a doubled quote goes on with the string
    const std::size_t end = text_.find(quote, at_ + 1);
    if (end == std::string_view::npos) fail("a closing quote");
    at_ = end + 1;
  }
  return text_.substr(begin, at_ - begin);
}

std::string_view Parser::dotted_word() const {
  std::size_t end = at_ + 1;
  while (end < text_.size() && is_letter(text_[end])) ++end;
  const bool is_word = peek() == '.' && end > at_ + 1 && end < text_.size() && text_[end] == '.';
  return text_.substr(at_, is_word ? end + 1 - at_ : 0);
}

bool Parser::sees_keyword() const {
  std::size_t end = at_;
  while (end < text_.size() && is_in_name(text_[end])) ++end;
  return is_letter(peek()) && text_.substr(end).starts_with('=') && !text_.substr(end).starts_with("==");
}

Expr Parser::expression() { return operation(defined); }

Expr Parser::operation(int lowest_level) {
  if (++nesting_ > max_nesting) throw SyntaxError("an expression is nested over 200 deep");
  Expr left = operand(lowest_level);
  while (!sees("/)")) {
    const auto* known =
        std::ranges::find_if(binary_operators, [&](const Operator& each) { return sees(each.spelling); });
    const Operator next = known == binary_operators.end() ? Operator{dotted_word(), defined} : *known;
    if (next.spelling.empty() || next.level < lowest_level) break;
    at_ += next.spelling.size();
    Expr right = operation(next.level == power ? power : next.level + 1);
    left = node(ExprKind::binary, next.symbol, moved(std::move(left), std::move(right)));
  }
  --nesting_;
  return left;
}

Expr Parser::operand(int lowest_level) {
  const bool has_sign = peek() == '-' || peek() == '+';
  const std::string_view word = has_sign ? rest().substr(0, 1) : dotted_word();
  if (word.empty()) return primary();
  at_ += word.size();
  if (word == ".true." || word == ".false.") {
    while (is_in_name(peek())) ++at_;  // a kind
    return {ExprKind::logical, std::string(word)};
  }
  const int level = has_sign ? product : word == ".not." ? negation : tightest;
  return node(ExprKind::unary, word, moved(operation(std::max(level, lowest_level))));
}

Expr Parser::primary() {
  if (is_digit(peek()) || peek() == '.') return number();
  if (is_quote(peek())) return with_suffixes({ExprKind::string, std::string(take_string())});
  if (take("(/")) return constructor("/)");
  if (take("[")) return constructor("]");
  if (take("(")) return in_parentheses();
  if (!is_letter(peek()) && peek() != '$') fail("an expression");
  Expr start{.kind = ExprKind::name, .position = at_};
  start.text = name();
  if (!is_quote(peek())) return with_suffixes(std::move(start));
  // This is a constant such as z'ff', or a string with a kind.
  return {start.text.size() == 1 ? ExprKind::integer : ExprKind::string, start.text + std::string(take_string())};
}

Expr Parser::number() {
  const std::size_t begin = at_;
  bool has_digits = take_number().has_value();
  bool is_real = dotted_word().empty() && take(".");
  has_digits = take_number().has_value() || has_digits;
  if (!has_digits) fail("a number");
  Parser exponent = *this;
  if (exponent.take("e") || exponent.take("d") || exponent.take("q")) {
    if (!exponent.take("+")) exponent.take("-");
    if (exponent.take_number()) {
      at_ = exponent.at_;
      is_real = true;
    }
  }
  if (peek() == '_') {
    while (is_in_name(peek())) ++at_;
  }
  return {is_real ? ExprKind::real : ExprKind::integer, std::string(text_.substr(begin, at_ - begin))};
}

Expr Parser::designator() {
  Expr start{.kind = ExprKind::name, .position = at_};
  start.text = name();
  return with_suffixes(std::move(start));
}

Expr Parser::with_suffixes(Expr base) {
  while (peek() == '(' || peek() == '%') {
    if (take("%")) {
      base = node(ExprKind::component, name(), moved(std::move(base)));
      continue;
    }
    std::vector<Expr> operands = arguments();
    operands.insert(operands.begin(), std::move(base));
    base = node(ExprKind::apply, "", std::move(operands));
  }
  return base;
}

Expr Parser::in_parentheses() {
  std::vector<Expr> items = moved(expression());
  while (take(",")) {
    if (!sees_keyword()) {
      items.push_back(expression());
      continue;
    }
    const std::string variable = name();
    expect("=");
    std::vector<Expr> range = list();
    if (range.size() != 2 && range.size() != 3) fail("the range of a loop");
    expect(")");
    range.resize(3);
    items.insert(items.begin(), node(ExprKind::range, "", std::move(range)));
    return node(ExprKind::implied_do, variable, std::move(items));
  }
  expect(")");
  return node(ExprKind::parentheses, "", std::move(items));
}

Expr Parser::constructor(std::string_view closer) {
  std::string_view type;
  if (is_letter(peek())) {
    Parser ahead = *this;
    ahead.name();
    if (ahead.peek() == '(') ahead.skip_brackets();
    if (ahead.take("::")) {
      type = text_.substr(at_, ahead.at_ - 2 - at_);
      at_ = ahead.at_;
    }
  }
  std::vector<Expr> items = sees(closer) ? std::vector<Expr>() : list();
  expect(closer);
  return node(ExprKind::constructor, type, std::move(items));
}

Expr Parser::argument() {
  std::string keyword;
  if (sees_keyword()) {
    keyword = name();
    if (!take("=>")) expect("=");
  } else if (peek() == '%') {  // %val(x) or %ref(x)
    ++at_;
  }
  const auto part = [&] {
    if (at_end() || std::string_view(":,)").find(peek()) != std::string_view::npos) return Expr{};
    if (take("..")) return Expr{ExprKind::star, ".."};
    if (!take("*")) return expression();
    const std::optional<int> label = take_number();
    return Expr{ExprKind::star, label ? "*" + std::to_string(*label) : "*"};
  };
  Expr item = part();
  if (take(":")) {
    std::vector<Expr> range = moved(std::move(item), part());
    range.push_back(take(":") ? part() : Expr{});
    item = node(ExprKind::range, "", std::move(range));
  }
  if (item.is_absent()) fail("an expression");
  if (keyword.empty()) return item;
  return node(ExprKind::keyword, keyword, moved(std::move(item)));
}

std::vector<Expr> Parser::list() {
  std::vector<Expr> items = moved(argument());
  while (take(",")) items.push_back(argument());
  return items;
}

std::vector<Expr> Parser::arguments() {
  expect("(");
  if (take(")")) return {};
  std::vector<Expr> items = list();
  expect(")");
  return items;
}

}  // namespace yoke::dvmh
