#include "io/nexus_sites.hpp"

#include <fmt/format.h>

#include <set>

#include "text/numbers.hpp"

namespace yoke::phylo::io {
namespace {

/// Returns the next word or punctuation of a command in upper case, or nothing at its end.
std::optional<std::string> next_token(Scanner& scanner) {
  if (scanner.accept(';') || scanner.peek_token() == Scanner::end) return std::nullopt;
  for (const char punctuation : {'=', '(', ')', '*', ','}) {
    if (scanner.accept(punctuation)) return std::string(1, punctuation);
  }
  return in_upper_case(scanner.word<';', '=', '(', ')', '*', ','>());
}

/// Reads the rest of a command. It joins the parts of a range that blanks separate.
std::vector<std::string> read_items(Scanner& scanner) {
  const auto joins = [](char character) { return character == '-' || character == '\\' || character == '/'; };
  std::vector<std::string> items;
  while (const std::optional<std::string> token = next_token(scanner)) {
    if (token->empty() || *token == ",") continue;
    if (items.empty() || (!joins(token->front()) && !joins(items.back().back()))) items.emplace_back();
    items.back() += *token;
  }
  return items;
}

/// Marks a range such as `7`, `1-9` or `3-.\3`. Returns false if the text is none, or goes past the last site.
bool mark_range(std::string_view text, bool excludes, std::vector<bool>& excluded) {
  const auto number = [&](std::string_view digits) {
    return digits == "." ? excluded.size() : parse_number<std::size_t>(digits).value_or(0);
  };
  if (text == "ALL") text = "1-.";
  const std::size_t slash = text.find('\\');
  const std::size_t step = slash == std::string_view::npos ? 1 : number(text.substr(slash + 1));
  text = text.substr(0, slash);
  const std::size_t dash = text.find('-');
  const std::size_t first = number(text.substr(0, dash));
  const std::size_t last = dash == std::string_view::npos ? first : number(text.substr(dash + 1));
  if (first == 0 || first > last || last > excluded.size() || step == 0) return false;
  for (std::size_t site = first; site <= last; site += std::min(step, last)) excluded[site - 1] = excludes;
  return true;
}

bool mark_vector(const std::vector<std::string>& words, bool excludes, std::vector<bool>& excluded) {
  std::string digits;
  for (const std::string& word : words) digits += word;
  if (digits.size() != excluded.size() || digits.find_first_not_of("01") != std::string::npos) return false;
  for (std::size_t site = 0; site < digits.size(); ++site) {
    if (digits[site] == '1') excluded[site] = excludes;
  }
  return true;
}

}  // namespace

bool ExcludedSites::read(NexusReader& nexus, Scanner& scanner) {
  const std::string& command = nexus.command();
  SiteList list{scanner.line()};
  if (command == "ELIMINATE" || (nexus.block() == "MRBAYES" && (command == "EXCLUDE" || command == "INCLUDE"))) {
    list.items = read_items(scanner);
    changes_.push_back({std::move(list), command != "INCLUDE"});
    return true;
  }
  if (command != "EXSET" && command != "CHARSET") return false;
  const bool is_active = scanner.accept('*') && command == "EXSET";
  std::optional<std::string> token = next_token(scanner);
  const std::string name = token.value_or("");
  // Options in parentheses may stand before the equals sign, and have such signs themselves.
  for (bool has_options = false; token && (*token != "=" || has_options); token = next_token(scanner)) {
    has_options = (has_options || *token == "(") && *token != ")";
    list.is_vector = list.is_vector || (has_options && *token == "VECTOR");
  }
  if (token) list.items = read_items(scanner);
  if (is_active) active_set_ = list;
  if (command == "CHARSET") named_[name] = std::move(list);
  return true;
}

void ExcludedSites::mark(const SiteList& start, bool excludes, std::vector<bool>& excluded,
                         const std::string& origin) const {
  std::set<const SiteList*> seen;
  for (std::vector pending{&start}; !pending.empty();) {
    const SiteList& list = *pending.back();
    pending.pop_back();
    if (list.is_vector) {
      if (mark_vector(list.items, excludes, excluded)) continue;
      files::reject_line(origin, list.line,
                         fmt::format("a VECTOR needs a 0 or 1 for each of {} sites", excluded.size()));
    }
    for (const std::string& item : list.items) {
      if (mark_range(item, excludes, excluded)) continue;
      const auto named = named_.find(item);
      if (named == named_.end()) {
        files::reject_line(origin, list.line,
                           fmt::format("{} is no CHARSET, and no range within the {} sites; correct or remove it",
                                       files::excerpt(item), excluded.size()));
      }
      if (seen.insert(&named->second).second) pending.push_back(&named->second);
    }
  }
}

std::vector<bool> ExcludedSites::among(std::size_t sites, const std::string& origin) const {
  std::vector<bool> excluded(sites);
  if (active_set_) mark(*active_set_, true, excluded, origin);
  for (const Change& change : changes_) mark(change.list, change.excludes, excluded, origin);
  return excluded;
}

}  // namespace yoke::phylo::io
