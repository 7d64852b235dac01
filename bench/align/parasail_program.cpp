// Does the job of `yoke align` with parasail's reader and functions, because parasail's own program cannot align record
// i with record i.
// Usage: parasail_align QUERIES TARGETS pairs|all FAMILY BITS OPEN EXTEND (MATRIX | MATCH MISMATCH)

#include <fmt/format.h>
#include <parasail/io.h>

#include <iostream>
#include <span>

#include "align/parasail.hpp"

namespace {

std::span<const parasail_sequence_t> read_all(const std::string& path) {
  const parasail_sequences_t* sequences = parasail_sequences_from_file(path.c_str());
  if (!sequences) throw std::runtime_error("cannot read " + path);
  return {sequences->seqs, sequences->l};
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const auto number = [&](std::size_t index) { return std::stoi(words.at(index)); };
  const std::span<const parasail_sequence_t> queries = read_all(words.at(0));
  const std::span<const parasail_sequence_t> targets = read_all(words.at(1));
  const parasail_matrix_t* matrix = words.size() == 8 ? parasail_matrix_lookup(words[7].c_str())
                                                      : parasail_matrix_create("ACGT", number(7), number(8));
  yoke::bench::Parasail parasail({words[3], number(4)}, matrix, number(5), number(6));

  fmt::print("query\ttarget\tscore\n");
  for (std::size_t i = 0; i < queries.size(); ++i) {
    parasail.set_query({queries[i].seq.s, queries[i].seq.l});
    for (const parasail_sequence_t& target : words[2] == "pairs" ? targets.subspan(i, 1) : targets) {
      fmt::print("{}\t{}\t{}\n", queries[i].name.s, target.name.s, parasail.score({target.seq.s, target.seq.l}));
    }
  }
} catch (const std::exception& error) {
  std::cerr << "parasail_align: " << error.what() << '\n';
  return 1;
}
