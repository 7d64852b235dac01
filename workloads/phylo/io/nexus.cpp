#include "io/nexus.hpp"

#include <fmt/format.h>

#include "text/numbers.hpp"

namespace yoke::phylo::io {

NexusReader::NexusReader(Scanner& scanner) : scanner_(scanner) {
  const std::string first = word();
  if (in_upper_case(first) != "#NEXUS") {
    scanner_.reject(fmt::format("expected #NEXUS, found {}; convert other formats, and remove any text before the data",
                                files::excerpt(first)));
  }
}

bool NexusReader::next_command() {
  while (scanner_.peek_token() != Scanner::end) {
    command_ = in_upper_case(word());
    // Such a command would be skipped as an unknown one.
    if (command_.find("\xC2\xA0") != std::string::npos)
      scanner_.reject(fmt::format("expected a command, found {}; use plain spaces", files::excerpt(command_)));
    if (command_ == "BEGIN") {
      block_ = in_upper_case(word());
      // Without this check, a missing semicolon would make the caller skip the first command, which may be a tree.
      const bool is_relevant = block_ == "TAXA" || block_ == "DATA" || block_ == "CHARACTERS" || block_ == "TREES";
      if (is_relevant && scanner_.peek_token() != ';') scanner_.reject_next("';' after BEGIN and the block's name");
      if (block_ == "TAXA") taxon_count_.reset();
      return true;
    }
    if (command_ == "END" || command_ == "ENDBLOCK") {
      block_.clear();
    } else if (command_.empty()) {
      if (scanner_.peek() != Scanner::end) scanner_.advance();
    } else if (block_ == "TAXA") {
      read_taxa_command();
    } else if (!block_.empty()) {
      return true;
    }
  }
  return false;
}

std::optional<NexusOption> NexusReader::next_option() {
  while (scanner_.accept(',')) continue;
  if (scanner_.accept(';')) return std::nullopt;
  NexusOption option{.name = in_upper_case(word())};
  if (option.name.empty()) scanner_.reject_next(fmt::format("an option of {}, or ';'", command_));
  if (scanner_.accept('=')) {
    option.value = Scanner::is_quote(scanner_.peek_token()) ? scanner_.quoted(/*one_line=*/false) : word();
  }
  return option;
}

std::size_t NexusReader::positive_count(const NexusOption& option) const {
  const std::size_t count = parse_number<std::size_t>(option.value).value_or(0);
  if (count == 0) {
    scanner_.reject(fmt::format("{} is {}; it must be a number above 0", option.name, files::excerpt(option.value)));
  }
  return count;
}

void NexusReader::skip_command() {
  while (scanner_.peek_token() != Scanner::end && !scanner_.accept(';')) {
    // A quote opens a string only at the start of a word, because programs write names such as 5'UTR without quoting.
    if (Scanner::is_quote(scanner_.peek())) {
      scanner_.quoted(/*one_line=*/false);
    } else if (scanner_.word<';', '=', ',', '('>().empty()) {
      scanner_.advance();
    }
  }
}

void NexusReader::resolve_number(std::string& label) const {
  const std::size_t number = parse_number<std::size_t>(label).value_or(0);
  if (number >= 1 && number <= taxa_.size() && !taxon_set_.contains(label)) label = taxa_[number - 1];
}

void NexusReader::read_taxa_command() {
  if (command_ == "DIMENSIONS") {
    while (const std::optional<NexusOption> option = next_option()) {
      if (option->name == "NTAX") taxon_count_ = positive_count(*option);
    }
  } else if (command_ == "TAXLABELS") {
    read_taxon_labels();
  } else {
    skip_command();
  }
}

void NexusReader::read_taxon_labels() {
  taxa_.clear();
  taxon_set_ = std::unordered_set<std::string>();
  while (!scanner_.accept(';')) {
    const std::string& name = taxa_.emplace_back(scanner_.word<';'>());
    if (name.empty()) scanner_.reject_next("a taxon's name or ';'");
    if (!taxon_set_.insert(name).second) {
      scanner_.reject(fmt::format("TAXLABELS has {} twice; give each taxon its own name", files::excerpt(name)));
    }
  }
  if (taxon_count_ && *taxon_count_ != taxa_.size()) {
    scanner_.reject(fmt::format("TAXLABELS has {} names, but NTAX is {}; correct NTAX, or quote names that hold blanks",
                                taxa_.size(), *taxon_count_));
  }
}

}  // namespace yoke::phylo::io
