#include "io/nexus_sites.hpp"

#include <fmt/format.h>

#include <set>

#include "text/numbers.hpp"

namespace yoke::phylo::io {
namespace {

using SiteVisitor = std::function<void(std::size_t)>;

/// Returns the next word or punctuation of a command, or nothing at its end.
std::optional<std::string> next_token(Scanner& scanner) {
  if (scanner.accept(';') || scanner.peek_token() == Scanner::end) return std::nullopt;
  for (const char punctuation : {'=', '(', ')', '*', ','}) {
    if (scanner.accept(punctuation)) return std::string(1, punctuation);
  }
  return scanner.word<';', '=', '(', ')', '*', ','>();
}

/// Visits a range such as `7`, `1-9` or `3-.\3`. Returns false if the text is none, or goes past the last site.
bool visit_range(std::string_view text, std::size_t sites, const SiteVisitor& visit) {
  const auto number = [&](std::string_view digits) {
    return digits == "." ? sites : parse_number<std::size_t>(digits).value_or(0);
  };
  if (text == "ALL" || text == "*") text = "1-.";
  const std::size_t slash = text.find_first_of("\\/");
  const std::size_t step = slash == std::string_view::npos ? 1 : number(text.substr(slash + 1));
  text = text.substr(0, slash);
  const std::size_t dash = text.find('-');
  const std::size_t first = number(text.substr(0, dash));
  const std::size_t last = dash == std::string_view::npos ? first : number(text.substr(dash + 1));
  if (first == 0 || first > last || last > sites || step == 0) return false;
  for (std::size_t site = first; site <= last; site += std::min(step, last)) visit(site - 1);
  return true;
}

void visit_vector(const SiteList& list, std::size_t sites, const std::string& origin, const SiteVisitor& visit) {
  std::string digits;
  for (const std::string& word : list.items) digits += word;
  if (digits.size() != sites || digits.find_first_not_of("01") != std::string::npos) {
    files::reject_line(origin, list.line, fmt::format("a VECTOR needs a 0 or 1 for each of {} sites", sites));
  }
  for (std::size_t site = 0; site < digits.size(); ++site) {
    if (digits[site] == '1') visit(site);
  }
}

/// Throws `BadInput` for an item that is neither a range nor a set, unless it is the data type that IQ-TREE may write
/// before a set's ranges.
void check_is_data_type(const std::string& item, const SiteList& list, std::size_t sites, const std::string& origin) {
  if (&item == list.items.data() && (item == "DNA" || item == "NT" || item == "AA")) return;
  std::string_view cause = "{0} is no CHARSET, and no range within the {1} sites; correct or remove it";
  if (item.find(':') != std::string::npos) {
    cause = "{0} refers to another file; join the alignments into one, and number the sites in that";
  } else if (item.starts_with("CODON") && &item == list.items.data() && list.items.size() > 1) {
    cause = "{0} is no CHARSET, and codon models are not supported; remove it to use a model of DNA";
  } else if (item == "CHARSET" || item == "CHARPARTITION" || item == "END") {
    cause = "the list of sites runs into {0}; end it with a semicolon";
  }
  files::reject_line(origin, list.line, fmt::format(fmt::runtime(cause), files::excerpt(item), sites));
}

}  // namespace

std::vector<std::string> read_site_items(Scanner& scanner) {
  const auto joins = [](char character) { return character == '-' || character == '\\' || character == '/'; };
  std::vector<std::string> items;
  while (const std::optional<std::string> token = next_token(scanner)) {
    if (token->empty() || *token == ",") continue;
    if (items.empty() || (!joins(token->front()) && !joins(items.back().back()))) items.emplace_back();
    items.back() += in_upper_case(*token);
  }
  return items;
}

bool SiteSets::read(NexusReader& nexus, Scanner& scanner) {
  const std::string& command = nexus.command();
  SiteList list{scanner.line()};
  if (command == "ELIMINATE" || (nexus.block() == "MRBAYES" && (command == "EXCLUDE" || command == "INCLUDE"))) {
    list.items = read_site_items(scanner);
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
    list.is_vector = list.is_vector || (has_options && in_upper_case(*token) == "VECTOR");
  }
  if (token) list.items = read_site_items(scanner);
  if (is_active) active_set_ = list;
  if (command == "CHARSET") define(name, std::move(list));
  return true;
}

void SiteSets::define(std::string name, SiteList list) {
  const auto [entry, is_new] = index_by_name_.emplace(in_upper_case(name), named_.size());
  if (is_new) return named_.push_back({std::move(name), std::move(list)});
  NamedSet& set = named_[entry->second];
  if (set.list.items != list.items) set.replaced_line = set.list.line;
  set.list = std::move(list);
}

const SiteSets::NamedSet* SiteSets::find(const std::string& name) const {
  const auto entry = index_by_name_.find(name);
  return entry == index_by_name_.end() ? nullptr : &named_[entry->second];
}

void SiteSets::for_each_site(const SiteList& start, std::size_t sites, const std::string& origin,
                             const SiteVisitor& visit) const {
  std::set<const NamedSet*> seen;
  for (std::vector pending{&start}; !pending.empty();) {
    const SiteList& list = *pending.back();
    pending.pop_back();
    if (list.is_vector) {
      visit_vector(list, sites, origin, visit);
      continue;
    }
    for (const std::string& item : list.items) {
      const NamedSet* set = find(item);
      // A set may be named `all`, but a number is always a site.
      if ((!set || item != "ALL" || &set->list == &list) && visit_range(item, sites, visit)) continue;
      if (!set) {
        check_is_data_type(item, list, sites, origin);
      } else if (seen.insert(set).second) {
        pending.push_back(&set->list);
      }
    }
  }
}

std::vector<bool> SiteSets::excluded_among(std::size_t sites, const std::string& origin) const {
  std::vector<bool> excluded(sites);
  if (active_set_) for_each_site(*active_set_, sites, origin, [&](std::size_t site) { excluded[site] = true; });
  for (const Change& change : changes_) {
    for_each_site(change.list, sites, origin, [&](std::size_t site) { excluded[site] = change.excludes; });
  }
  return excluded;
}

}  // namespace yoke::phylo::io
