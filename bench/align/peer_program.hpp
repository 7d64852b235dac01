#pragma once

// The input and output of the programs that do the job of `yoke align --pairs --mode global` with another library.

#include <fcntl.h>
#include <fmt/compile.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

namespace yoke::bench {

/// Reads a FASTA file that has each sequence on one line. It copies and checks nothing, so that it costs a peer as
/// little time as a reader can. The file stays mapped until the program exits.
class MappedFasta {
 public:
  explicit MappedFasta(const std::string& path) {
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    const std::size_t size = lseek(file, 0, SEEK_END);
    const void* text = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
    close(file);
    if (text == MAP_FAILED) throw std::runtime_error("cannot read " + path);
    rest_ = {static_cast<const char*>(text), size};
  }

  bool has_more() const { return !rest_.empty(); }

  std::string_view next_line() {
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
    return line;
  }

 private:
  std::string_view rest_;
};

/// A peer's global alignment, with one byte for each column.
struct PeerAlignment {
  int score = 0;
  std::string_view columns;
};

/// Calls `visit(operation, length)` for each run of equal bytes. It passes over long runs a word at a time.
template <class Visit>
void for_each_run(std::string_view columns, const Visit& visit) {
  for (std::size_t begin = 0, end = 0; begin < columns.size(); begin = end) {
    const std::uint64_t word = 0x0101010101010101U * static_cast<std::uint8_t>(columns[begin]);
    while (end + sizeof word <= columns.size() && std::memcmp(&columns[end], &word, sizeof word) == 0)
      end += sizeof word;
    while (end < columns.size() && columns[end] == columns[begin]) ++end;
    visit(columns[begin], static_cast<int>(end - begin));
  }
}

/// Prints the names, the score and the CIGAR of each pair of records. `align(query, target)` returns a `PeerAlignment`,
/// and `cigar_letter` translates the bytes of its columns.
template <class Align, class CigarLetter>
void print_pairs(MappedFasta queries, MappedFasta targets, const Align& align, const CigarLetter& cigar_letter) {
  fmt::print("query\ttarget\tscore\tcigar\n");
  for (fmt::memory_buffer row; queries.has_more(); row.clear()) {
    const std::string_view query_name = queries.next_line().substr(1);
    const std::string_view target_name = targets.next_line().substr(1);
    const PeerAlignment alignment = align(queries.next_line(), targets.next_line());
    fmt::format_to(fmt::appender(row), FMT_COMPILE("{}\t{}\t{}\t"), query_name, target_name, alignment.score);
    for_each_run(alignment.columns, [&](char operation, int length) {
      fmt::format_to(fmt::appender(row), FMT_COMPILE("{}{}"), length, cigar_letter(operation));
    });
    row.push_back('\n');
    std::fwrite(row.data(), 1, row.size(), stdout);
  }
}

}  // namespace yoke::bench
