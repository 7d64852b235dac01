// Reads partitions from NEXUS: a CHARPARTITION, a PARTITION of MrBayes, or else all CHARSETs.

#include <fmt/format.h>

#include <array>
#include <utility>

#include "io/partition_forms.hpp"
#include "models/model.hpp"
#include "text/numbers.hpp"

namespace yoke::phylo::io {
namespace {

/// One of the parts that commas separate in a CHARPARTITION: `label: sites{tree length}`. The label is a model in
/// IQ-TREE's files, and the part's name in standard NEXUS.
struct Subset {
  std::string label;
  SiteList list;
  std::optional<double> tree_length;
};

/// One way of dividing the sites. A file may have several.
struct Scheme {
  bool has_models() const {
    return std::ranges::any_of(subsets, [](const Subset& subset) { return looks_like_model(subset.label); });
  }

  std::string name;
  std::uint64_t line = 0;
  std::vector<Subset> subsets;
};

class NexusPartitionReader {
 public:
  explicit NexusPartitionReader(files::TextInput& input) : scanner_(input), nexus_(scanner_) {}

  ListedPartitions read() && {
    while (nexus_.next_command()) {
      const std::string& command = nexus_.command();
      const bool is_mrbayes = nexus_.block() == "MRBAYES";
      if (command == "BEGIN" && scanner_.peek_token() != ';' && (is_mrbayes || nexus_.block() == "SETS")) {
        scanner_.reject_next("';' after BEGIN and the block's name");
      }
      if (command == "CHARPARTITION" || (is_mrbayes && command == "PARTITION")) {
        read_scheme();
      } else if (is_mrbayes && command == "SET") {
        read_settings();
      } else if (!listed_.sets.read(nexus_, scanner_)) {
        skip_other_command();
      }
    }
    for (const SiteSets::NamedSet& set : listed_.sets.named()) {
      if (set.replaced_line != 0) {
        reject(set.list.line, fmt::format("the CHARSET {} is also on line {}; give each its own name",
                                          files::excerpt(set.name), set.replaced_line));
      }
      if (!schemes_.empty()) continue;
      listed_.partitions.push_back({set.name, set.list.line});
      listed_.lists.push_back(set.list);
    }
    if (!schemes_.empty()) list_partitions(chosen_scheme());
    return std::move(listed_);
  }

 private:
  [[noreturn]] void reject(std::uint64_t line, std::string_view problem) const {
    files::reject_line(scanner_.origin(), line, problem);
  }

  /// A misspelt command in a SETS block is refused, since the partitions or their models would differ without it.
  void skip_other_command() {
    constexpr std::array irrelevant{"BEGIN", "BLOCKID",       "CHANGESET", "CODONPOSSET",  "ID",
                                    "LINK",  "OUTGROUP",      "STATESET",  "TAXPARTITION", "TAXSET",
                                    "TITLE", "TREEPARTITION", "TREESET"};
    if (nexus_.block() == "SETS" && std::ranges::count(irrelevant, nexus_.command()) == 0) {
      scanner_.reject(fmt::format("{} is no command of a SETS block; partitions need CHARSET and CHARPARTITION",
                                  files::excerpt(nexus_.command())));
    }
    nexus_.skip_command();
  }

  void read_settings() {
    while (const std::optional<NexusOption> option = nexus_.next_option()) {
      if (option->name == "PARTITION") choose(in_upper_case(option->value));
    }
  }

  void choose(std::string name) {
    chosen_name_ = std::move(name);
    chosen_line_ = scanner_.line();
  }

  void read_scheme() {
    const bool is_active = scanner_.accept('*');
    Scheme& scheme = schemes_.emplace_back(Scheme{in_upper_case(nexus_.word()), scanner_.line()});
    if (is_active) choose(scheme.name);
    if (!scanner_.accept('='))
      scanner_.reject_next("'=' after the name", "write it as name = GTR+G: gene1, HKY: gene2;");
    while (!scanner_.accept(';')) {
      if (scanner_.peek_token() == Scanner::end) scanner_.reject_next("the ';' that ends " + nexus_.command());
      if (!scanner_.accept(',')) scheme.subsets.push_back(read_subset());
    }
    if (nexus_.command() != "PARTITION" || scheme.subsets.empty()) return;
    // MrBayes has the number of parts in place of the first label.
    if (const std::string count = std::exchange(scheme.subsets[0].label, "");
        parse_number<std::size_t>(count) != scheme.subsets.size()) {
      reject(scheme.line, fmt::format("PARTITION has {0} parts; write {0}: before the first", scheme.subsets.size()));
    }
  }

  /// Returns the text up to the next colon, comma or semicolon, without comments. Commas in braces and anything in
  /// quotes do not end it.
  std::string read_field() {
    std::string text;
    bool is_in_braces = false;
    char quote = 0;
    for (char next = scanner_.peek_token(); next != Scanner::end; next = scanner_.peek()) {
      if (quote == 0 && next == '[') {
        scanner_.skip_comment();
        continue;
      }
      if (quote == 0 && (next == ':' || next == ';' || (next == ',' && !is_in_braces))) break;
      // A quote opens a string only at the start of a word, or where it is doubled.
      const bool opens =
          quote == 0 && Scanner::is_quote(next) && (text.empty() || is_space(text.back()) || text.back() == next);
      quote = opens ? next : next == quote ? '\0' : quote;
      is_in_braces = (is_in_braces || (quote == 0 && next == '{')) && next != '}';
      text += is_space(next) ? ' ' : next;
      scanner_.advance();
    }
    return std::string(trimmed(text));
  }

  Subset read_subset() {
    Subset subset{.list = {scanner_.line()}};
    const std::string where = fmt::format("{}, line {}, in {}", scanner_.origin(), scanner_.line(), nexus_.command());
    std::string text = read_field();
    if (scanner_.accept(':')) {
      subset.label = !text.empty() && Scanner::is_quote(text[0]) ? Scanner(text, where).word<>() : text;
      text = read_field();
    }
    if (scanner_.peek() == ':') reject(subset.list.line, fmt::format("a comma is missing in {}", files::excerpt(text)));
    if (const std::size_t brace = text.rfind('{'); brace != std::string::npos && text.ends_with('}')) {
      subset.tree_length =
          parse_number<double>(trimmed(std::string_view(text).substr(brace + 1, text.size() - brace - 2)));
      if (!(subset.tree_length >= 0 && subset.tree_length < 1e9)) {
        reject(subset.list.line, fmt::format("{} must be a positive number", files::excerpt(text.substr(brace))));
      }
      // IQ-TREE writes 0 for a partition in which only one taxon has data.
      if (subset.tree_length < 1e-100) subset.tree_length.reset();
      text.resize(brace);
    }
    Scanner items(text, where);
    subset.list.items = read_site_items(items);
    return subset;
  }

  /// Returns the scheme that the file selects, or else the only one, or else the only one with models.
  const Scheme& chosen_scheme() const {
    if (!chosen_name_.empty()) {
      const auto named = std::ranges::find(schemes_, chosen_name_, &Scheme::name);
      if (named != schemes_.end()) return *named;
      // MrBayes numbers its partitions from 2, after the one that is called Default.
      const std::size_t number = parse_number<std::size_t>(chosen_name_).value_or(0);
      if (number >= 2 && number - 2 < schemes_.size()) return schemes_[number - 2];
      reject(chosen_line_,
             fmt::format("the file defines no partition {}; set one that it does", files::excerpt(chosen_name_)));
    }
    if (schemes_.size() == 1) return schemes_[0];
    if (std::ranges::count(schemes_, true, &Scheme::has_models) == 1)
      return *std::ranges::find(schemes_, true, &Scheme::has_models);
    reject(
        schemes_[1].line,
        "the sites are divided in several ways; choose one by a * after CHARPARTITION, or by MrBayes's SET PARTITION");
  }

  void list_partitions(const Scheme& scheme) {
    const bool has_models = scheme.has_models();
    for (const Subset& subset : scheme.subsets) {
      const std::vector<std::string>& items = subset.list.items;
      const SiteSets::NamedSet* set = items.size() == 1 ? listed_.sets.find(items[0]) : nullptr;
      PartitionEntry partition{.line = subset.list.line, .tree_length = subset.tree_length};
      (has_models ? partition.model : partition.name) = subset.label;
      if (partition.name.empty())
        partition.name = set ? set->name : fmt::format("part{}", listed_.partitions.size() + 1);
      listed_.partitions.push_back(std::move(partition));
      listed_.lists.push_back(set ? set->list : subset.list);
    }
  }

  Scanner scanner_;
  NexusReader nexus_;
  ListedPartitions listed_;
  std::vector<Scheme> schemes_;
  std::string chosen_name_;
  std::uint64_t chosen_line_ = 0;
};

}  // namespace

ListedPartitions read_nexus_partitions(files::TextInput& input) { return NexusPartitionReader(input).read(); }

}  // namespace yoke::phylo::io
