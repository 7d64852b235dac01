#include "io/nexus_format.hpp"

#include <fmt/format.h>

namespace yoke::phylo::io {
namespace {

/// Returns the IUPAC code for a set of nucleotides, or nothing if some member is not a nucleotide.
std::optional<char> nucleotide_code(std::string_view members) {
  constexpr std::string_view codes = " ACMGRSVTWYHKDBN";  // Indexed by a bit each for A, C, G and T.
  std::size_t states = 0;
  for (const char member : members) {
    const std::size_t code = codes.find(member == 'U' ? 'T' : member);
    if (code == std::string_view::npos) return std::nullopt;
    states |= code;
  }
  return codes[states];
}

char amino_acid_code(std::string_view members) {
  for (const std::string_view group : {"BDN", "ZEQ", "JIL"}) {
    if (members.find_first_not_of(group) == std::string_view::npos) return group.front();
  }
  return 'X';
}

DataType parse_data_type(const std::string& value, const Scanner& scanner) {
  const std::string type = in_upper_case(value);
  if (type == "DNA" || type == "RNA" || type == "NUCLEOTIDE") return DataType::dna;
  if (type == "PROTEIN") return DataType::protein;
  scanner.reject(fmt::format("DATATYPE is {}; only DNA, RNA, NUCLEOTIDE, PROTEIN and a mix of them can be read",
                             files::excerpt(value)));
}

/// Reads the rest of MrBayes's MIXED(DNA:1-9,PROTEIN:10-20), which begins with `text`, and checks the types in it.
/// Returns the type, if there is only one.
std::optional<DataType> read_mixed_types(std::string text, Scanner& scanner) {
  while (text.find(')') == std::string::npos) {
    const char next = scanner.peek_token();
    if (next == ';' || next == Scanner::end) scanner.reject_next("the types and sites of MIXED, in parentheses");
    text += next;
    scanner.advance();
  }
  std::vector<DataType> types;
  for (std::size_t colon = text.find(':'); colon != std::string::npos; colon = text.find(':', colon + 1)) {
    const std::size_t start = text.find_last_of("(,", colon) + 1;
    types.push_back(parse_data_type(text.substr(start, colon - start), scanner));
  }
  if (types.empty() || std::ranges::min(types) != std::ranges::max(types)) return std::nullopt;
  return types[0];
}

}  // namespace

NexusFormat::NexusFormat() {
  for (std::size_t symbol = 0; symbol < sites_.size(); ++symbol) sites_[symbol] = to_upper(static_cast<char>(symbol));
}

void NexusFormat::read(NexusReader& nexus, Scanner& scanner) {
  // EQUATE and SYMBOLS are applied last, because they depend on DATATYPE, which may come after them.
  std::string equations;
  bool has_digits = false;
  while (const std::optional<NexusOption> option = nexus.next_option()) {
    if (option->name == "EQUATE") equations += option->value + ' ';
    if (option->name == "SYMBOLS") has_digits = std::ranges::any_of(option->value, is_digit);
    if (option->name == "DATATYPE" && in_upper_case(option->value).starts_with("MIXED")) {
      type_ = read_mixed_types(option->value, scanner);
      is_mixed_ = !type_;
    } else {
      apply(*option, scanner);
    }
  }
  if (has_digits && !type_) parse_data_type("STANDARD", scanner);
  Scanner definitions(equations, fmt::format("{}, line {}, in EQUATE", scanner.origin(), scanner.line()));
  read_equate(definitions);
}

void NexusFormat::apply(const NexusOption& option, const Scanner& scanner) {
  const std::string& name = option.name;
  const std::string value = in_upper_case(option.value);
  const bool on = value != "NO" && value != "FALSE";
  if (name == "DATATYPE") {
    type_ = parse_data_type(option.value, scanner);
  } else if (name == "INTERLEAVE" || name == "INTERLEAVED") {
    interleaved_ = on;
  } else if (name == "MISSING" || name == "GAP" || name == "MATCHCHAR") {
    if (value.size() != 1) {
      scanner.reject(fmt::format("{} is {}; it must be one character", name, files::excerpt(value)));
    }
    const char absent = name == "GAP" ? '-' : '?';
    define(value.front(), name == "MATCHCHAR" ? match : absent);
  } else if (name == "LABELS" ? !on : on && (name == "TRANSPOSE" || name == "NOLABELS" || name == "TOKENS")) {
    scanner.reject(
        fmt::format("a matrix with {}{} cannot be read; export it with a named row of letters for each taxon", name,
                    on ? "" : "=NO"));
  }
}

void NexusFormat::define(char symbol, char meaning) {
  for (std::size_t other = 0; other < sites_.size(); ++other) {
    if (to_upper(static_cast<char>(other)) == to_upper(symbol)) sites_[other] = meaning;
  }
}

void NexusFormat::read_equate(Scanner& definitions) {
  for (char symbol = definitions.peek_token(); symbol != Scanner::end; symbol = definitions.peek_token()) {
    definitions.advance();
    if (symbol == ',') continue;
    if (!definitions.accept('=') || definitions.peek_token() == Scanner::end) {
      definitions.reject("expected definitions such as R={AG} or X=N");
    }
    const char meaning = definitions.peek();
    if (meaning == '{' || meaning == '(') {
      define(symbol, read_set(definitions));
    } else {
      definitions.advance();
      define(symbol, site(meaning));
    }
  }
}

char NexusFormat::read_set(Scanner& scanner) const {
  const char closer = scanner.peek() == '{' ? '}' : ')';
  scanner.advance();
  std::string members;
  while (members.empty() || !scanner.accept(closer)) {
    const char next = scanner.peek_token();
    const char member = site(next);
    if (next != ',' && next != '/') {
      if ((member < 'A' || member > 'Z') && member != '-' && member != '?' && member != '*') {
        scanner.reject_next(fmt::format("the letters of a set, and then '{}'", closer));
      }
      members += member;
    }
    scanner.advance();
  }

  if (members.find_first_not_of(members.front()) == std::string::npos) return members.front();
  if (members.find_first_of("-?") != std::string::npos) return '?';
  if (is_mixed_ && nucleotide_code(members)) {
    scanner.reject(fmt::format("the set {} may be DNA or protein in a MIXED matrix; write its one-letter code",
                               files::excerpt(members)));
  }
  if (type_ == DataType::protein) return amino_acid_code(members);
  if (const std::optional<char> code = nucleotide_code(members)) return *code;
  if (type_) scanner.reject(fmt::format("the set {} holds more than nucleotides", files::excerpt(members)));
  return amino_acid_code(members);
}

}  // namespace yoke::phylo::io
