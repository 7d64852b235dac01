// Reads an alignment from the DATA or CHARACTERS block of a NEXUS file.

#include <fmt/format.h>

#include <unordered_map>

#include "io/alignment_formats.hpp"
#include "io/nexus.hpp"
#include "io/nexus_format.hpp"
#include "io/nexus_sites.hpp"
#include "yoke/error.hpp"

namespace yoke::phylo::io {
namespace {

/// Reads a file's one MATRIX, sequential or interleaved, and checks it against the DIMENSIONS and FORMAT before it.
class NexusMatrixReader {
 public:
  explicit NexusMatrixReader(files::TextInput& input) : scanner_(input), nexus_(scanner_) {}

  ParsedAlignment read() && {
    while (nexus_.next_command()) {
      const bool is_relevant = nexus_.block() == "DATA" || nexus_.block() == "CHARACTERS";
      const std::string& command = nexus_.command();
      if (is_relevant && !sequences_.empty() && (command == "BEGIN" || command == "MATRIX")) {
        scanner_.reject("a second matrix begins here; put each in a file of its own");
      }
      if (is_relevant && command == "DIMENSIONS") {
        read_dimensions();
      } else if (is_relevant && command == "FORMAT") {
        format_.read(nexus_, scanner_);
      } else if (is_relevant && command == "MATRIX") {
        read_matrix();
      } else if (!sets_.read(nexus_, scanner_)) {
        nexus_.skip_command();
      }
    }
    if (sequences_.empty()) {
      throw BadInput(
          fmt::format("{} holds no sequences; it needs a DATA or CHARACTERS block with a MATRIX", scanner_.origin()));
    }
    // Without MATCHCHAR, dots are matches unless the first sequence has some.
    if (sequences_[0].row.find('.') == std::string::npos) {
      for (SequenceRecord& record : sequences_) std::ranges::replace(record.row, '.', NexusFormat::match);
    }
    return {std::move(sequences_), format_.type(), NexusFormat::match, sets_.excluded_among(sites_, scanner_.origin())};
  }

 private:
  void read_dimensions() {
    while (const std::optional<NexusOption> option = nexus_.next_option()) {
      if (option->name == "NTAX") taxa_ = nexus_.positive_count(*option);
      if (option->name == "NCHAR") sites_ = nexus_.positive_count(*option);
    }
  }

  void read_matrix() {
    if (sites_ == 0) scanner_.reject("MATRIX needs DIMENSIONS with NCHAR before it");
    if (taxa_ == 0) taxa_ = nexus_.taxa().size();
    if (taxa_ == 0) scanner_.reject("MATRIX needs DIMENSIONS with NTAX, or a TAXA block, before it");

    while (!scanner_.accept(';')) {
      SequenceRecord record{.name = scanner_.word<';'>(), .line = scanner_.line()};
      if (record.name.empty()) scanner_.reject_next("a taxon's name, or the ';' that ends MATRIX");
      nexus_.resolve_number(record.name);
      if (format_.interleaved()) {
        read_interleaved_line(std::move(record));
      } else {
        read_whole_row(add(std::move(record)));
      }
    }
    if (sequences_.size() < taxa_) {
      scanner_.reject(fmt::format("MATRIX has {} sequences, but NTAX is {}; correct NTAX", sequences_.size(), taxa_));
    }
    for (const SequenceRecord& record : sequences_) {
      if (record.row.size() != sites_) reject_length(record, record.row.size());
    }
  }

  SequenceRecord& add(SequenceRecord record) {
    if (const auto entry = index_.emplace(record.name, sequences_.size()); !entry.second) {
      reject_repeated_name(scanner_.origin(), record, sequences_[entry.first->second].line);
    }
    if (sequences_.size() == taxa_) {
      scanner_.reject(
          fmt::format("{} would be sequence {}, but NTAX is {}; check the name, NTAX, and the ';' after MATRIX",
                      files::excerpt(record.name), taxa_ + 1, taxa_));
    }
    return sequences_.emplace_back(std::move(record));
  }

  void read_interleaved_line(SequenceRecord record) {
    const auto entry = index_.find(record.name);
    const bool known = entry != index_.end();
    if (known && sequences_.size() < taxa_) {
      scanner_.reject(
          fmt::format("the name {} comes again after {} sequences, but NTAX is {}; correct NTAX, or give each "
                      "sequence its own name",
                      files::excerpt(record.name), sequences_.size(), taxa_));
    }
    std::string& row = (known ? sequences_[entry->second] : add(std::move(record))).row;
    while (append_word(row)) continue;
  }

  void read_whole_row(SequenceRecord& record) {
    std::string& row = record.row;
    // If the whole row is one word, the next taxon may follow on the same line.
    if (append_word(row) && row.size() == sites_ && is_space(scanner_.peek())) return;
    while (append_word(row)) continue;
    while (row.size() < sites_) {
      const std::size_t before = row.size();
      if (const char next = scanner_.peek_token(); next == ';' || next == Scanner::end) break;
      while (append_word(row)) continue;
      if (row.size() > sites_) reject_length(record, likely_sites(before, row.size(), sites_));
    }
    if (row.size() != sites_) reject_length(record, row.size());
  }

  /// Appends the next run of letters, or one set such as {AG}. Returns false if the line or the matrix ends first.
  bool append_word(std::string& row) {
    for (char next = scanner_.peek(); next != '\n' && next != ';' && next != Scanner::end; next = scanner_.peek()) {
      if (next == '[') {
        scanner_.skip_comment();
      } else if (is_space(next)) {
        scanner_.advance();
      } else if (next == '{' || next == '(') {
        row += format_.read_set(scanner_);
        return true;
      } else {
        const std::size_t start = row.size();
        scanner_.append_while(row, [](char site) {
          return is_visible(site) && site != '[' && site != ';' && site != '{' && site != '(';
        });
        for (std::size_t site = start; site < row.size(); ++site) row[site] = format_.site(row[site]);
        return true;
      }
    }
    return false;
  }

  [[noreturn]] void reject_length(const SequenceRecord& record, std::size_t sites) const {
    files::reject_line(scanner_.origin(), record.line,
                       fmt::format("the sequence {} has {} sites, but NCHAR is {}; check NCHAR, that names with blanks "
                                   "are in quotes, and that FORMAT says INTERLEAVE if and only if the matrix is",
                                   files::excerpt(record.name), sites, sites_));
  }

  Scanner scanner_;
  NexusReader nexus_;
  NexusFormat format_;
  SiteSets sets_;
  std::size_t taxa_ = 0;
  std::size_t sites_ = 0;
  std::vector<SequenceRecord> sequences_;
  std::unordered_map<std::string, std::size_t> index_;
};

}  // namespace

ParsedAlignment read_nexus_alignment(files::TextInput& input) { return NexusMatrixReader(input).read(); }

}  // namespace yoke::phylo::io
