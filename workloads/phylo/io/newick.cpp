#include "io/newick.hpp"

#include <fmt/format.h>

#include <cmath>
#include <iterator>
#include <optional>

#include "io/clock.hpp"
#include "text/numbers.hpp"
#include "yoke/error.hpp"

namespace yoke::phylo {
namespace io {
namespace {

/// Enough for a binary tree of a million taxa. Each '(' adds a node, so this also bounds the memory used on bad input.
constexpr std::size_t max_tree_nodes = 2'000'000;

void add_child(std::vector<Tree::Node>& nodes, std::size_t parent, const Scanner& scanner) {
  if (nodes.size() == max_tree_nodes) {
    scanner.reject(fmt::format("the tree has more than {} nodes, which is the limit; prune it", max_tree_nodes));
  }
  nodes.emplace_back().parent = parent;
}

std::string read_newick_word(Scanner& scanner) { return scanner.word<'(', ')', ',', ':', ';', ']'>(); }

/// Reads ":length" if that comes next. `digits` is a buffer that the caller reuses, which avoids an allocation for each
/// length.
std::optional<double> read_branch_length(Scanner& scanner, std::string& digits) {
  if (!scanner.accept(':')) return std::nullopt;
  scanner.accept('+');
  digits.clear();
  scanner.append_while(digits, [](char next) { return next > ',' ? next != ';' && next != '[' : next == '+'; });
  if (digits.empty()) scanner.reject_next("a branch length after ':'");

  const std::optional<double> length = parse_number<double>(digits);
  if (!length || !std::isfinite(*length)) {
    if (scanner.peek() == Scanner::end) scanner.reject_next("the rest of a branch length");
    scanner.reject(fmt::format(
        "the branch length {} is not a finite number in the range of a double; if the ':' is part of a name, put the "
        "name in single quotes",
        files::excerpt(digits)));
  }
  return length;
}

void check_fits_newick(const Tree::Node& node) {
  if (std::ranges::any_of(node.label, [](char next) { return is_binary(next) || is_line_end(next); })) {
    throw InvalidArgument(
        fmt::format("to_newick: the label {} holds a line end or a control character, which Newick cannot",
                    files::excerpt(node.label)));
  }
  if (node.length && !std::isfinite(*node.length)) {
    throw InvalidArgument(fmt::format("to_newick: the branch to {} has the length {}; it must be finite",
                                      files::excerpt(node.label), *node.length));
  }
}

void append_label_and_length(std::string& line, const Tree::Node& node, bool tip) {
  check_fits_newick(node);
  // The last four characters are allowed in Newick, but programs that use a NEXUS tokeniser for it split at them.
  const bool bare = std::ranges::all_of(node.label, is_visible) && !(tip && node.label.empty()) &&
                    node.label.find_first_of("()[],:;'\"={}\\") == std::string::npos;
  if (!bare) line += '\'';
  for (const char character : node.label) line.append(character == '\'' ? 2 : 1, character);
  if (!bare) line += '\'';
  if (node.length) fmt::format_to(std::back_inserter(line), ":{}", *node.length);
}

}  // namespace

Tree read_newick(Scanner& scanner, std::size_t expected_nodes, std::string name) {
  scanner.peek_token();
  Tree tree{.name = std::move(name), .origin = fmt::format("{}, line {}", scanner.origin(), scanner.line())};
  std::vector<Tree::Node>& nodes = tree.nodes;
  nodes.reserve(expected_nodes);
  nodes.emplace_back();
  std::string digits;
  ClockAnnotations clock;
  const auto read_branch = [&](std::size_t node) {
    nodes[node].length = read_branch_length(scanner, digits);
    scanner.peek_token();
    if (node != 0 && !scanner.annotations().empty()) clock.apply(scanner, nodes[node]);
    scanner.forget_annotations();
  };

  // The parent links serve as the stack, so a deep tree needs no recursion.
  for (std::size_t node = 0;; node = nodes.size() - 1) {
    for (; scanner.accept('('); node = nodes.size() - 1) add_child(nodes, node, scanner);

    const bool in_quotes = Scanner::is_quote(scanner.peek_token());
    scanner.forget_annotations();
    nodes[node].label = read_newick_word(scanner);
    if (nodes[node].label.empty() && !in_quotes) scanner.reject_next("a taxon's name or '('");
    read_branch(node);

    while (node != 0 && scanner.accept(')')) {
      node = nodes[node].parent;
      nodes[node].label = read_newick_word(scanner);
      read_branch(node);
    }
    if (node == 0) break;
    if (!scanner.accept(',')) {
      scanner.reject_next("',' or ')'", scanner.peek_token() == ';'
                                            ? "the tree has more '(' than ')'"
                                            : "a name with blanks or punctuation needs single quotes");
    }
    add_child(nodes, nodes[node].parent, scanner);
  }

  if (!scanner.accept(';') && scanner.peek_token() != Scanner::end) {
    scanner.reject_next("';' after the tree", "check that its parentheses match, and that each tree ends in ';'");
  }
  clock.finish(scanner, tree);
  return tree;
}

}  // namespace io

Tree parse_newick(std::string_view text) {
  io::Scanner scanner(text, "Newick text");
  Tree tree = io::read_newick(scanner);
  if (scanner.peek_token() != io::Scanner::end) scanner.reject_next("nothing after the tree");
  return tree;
}

std::string to_newick(const Tree& tree) {
  std::string line;
  for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
    if (!io::is_tip(tree, node)) {
      line += '(';
      continue;
    }
    io::append_label_and_length(line, tree.nodes[node], /*tip=*/true);
    const bool last = node + 1 == tree.nodes.size();
    for (std::size_t done = node; done != 0 && (last || tree.nodes[done].parent != tree.nodes[node + 1].parent);) {
      done = tree.nodes[done].parent;
      line += ')';
      io::append_label_and_length(line, tree.nodes[done], /*tip=*/false);
    }
    if (!last) line += ',';
  }
  return line + ';';
}

}  // namespace yoke::phylo
