// Writes simulated sequences into a folder. The demo uses them, and so do the benchmarks if the real data is absent.

#include <fmt/format.h>
#include <fmt/os.h>

#include <array>
#include <filesystem>
#include <iostream>
#include <string>
#include <vector>

#include "simulator.hpp"
#include "yoke/align/sequence.hpp"
#include "yoke/align/translation.hpp"

namespace {

using yoke::demo::bases;
using yoke::demo::Simulator;

constexpr std::string_view amino_acids =
    "AAACDDEEEFFGGGHIIKKLLLLMNNPPQQRRSSSTTVVVWY";  // roughly as common as in nature

/// Writes the FASTA file simulated_NAME.fa.
class FastaWriter {
 public:
  explicit FastaWriter(const std::string& name) : file_(fmt::output_file("simulated_" + name + ".fa")) {}
  void add(std::string_view name, std::string_view letters) { file_.print(">{} simulated\n{}\n", name, letters); }

 private:
  fmt::ostream file_;
};

/// Writes 56 pairs with the sizes of the tasks in Zhu (2014). They are in turn similar, diverged and unrelated.
void write_long_pairs(Simulator& simulator) {
  FastaWriter queries("thesis_a");
  FastaWriter targets("thesis_b");
  std::size_t index = 0;
  for (const auto& [count, length] : {std::pair(30, 3'000), {20, 9'000}, {4, 15'000}, {2, 21'000}}) {
    for (int made = 0; made < count; ++made) {
      const std::string query = simulator.random(bases, length);
      const std::size_t percent = std::array{1, 8, 100}[index++ % 3];
      queries.add(fmt::format("a{}", index), query);
      targets.add(fmt::format("b{}", index), simulator.mutate_keeping_length(query, percent));
    }
  }
}

void write_proteins(Simulator& simulator) {
  FastaWriter database("protein_db");
  FastaWriter queries("protein_queries");
  for (std::size_t family = 1; family <= 1'000; ++family) {
    const std::string ancestor = simulator.random(amino_acids, 40 + simulator.below(40) * simulator.below(44));
    for (std::size_t member = 1; member <= 5; ++member) {
      database.add(fmt::format("family{}.{}", family, member), simulator.mutate(ancestor, amino_acids, 12 * member));
    }
    if (family % 50 == 0) queries.add(fmt::format("family{}", family), simulator.mutate(ancestor, amino_acids, 20));
  }
}

void write_reads(Simulator& simulator) {
  constexpr std::size_t read_length = 150;
  const std::string genome = simulator.random(bases, 10'000);
  FastaWriter("genome").add("genome", genome);
  fmt::ostream reads = fmt::output_file("simulated_reads.fq");
  FastaWriter forward_reads("readpairs_a");
  FastaWriter origins("readpairs_b");
  for (std::size_t index = 1; index <= 1'000; ++index) {
    const std::size_t start = simulator.below(genome.size() - read_length);
    const std::string origin = genome.substr(start, read_length);
    const std::string read = simulator.mutate_keeping_length(origin, 4);
    reads.print("@read{} simulated\n{}\n+\n{}\n", index, index % 2 == 1 ? read : yoke::align::reverse_complement(read),
                std::string(read_length, 'I'));
    forward_reads.add(fmt::format("read{}", index), read);
    origins.add(fmt::format("genome:{}", start + 1), origin);
  }
}

void write_huge_pair(Simulator& simulator) {
  const std::string query = simulator.random(bases, 200'000);
  FastaWriter("huge_a").add("a", query);
  FastaWriter("huge_b").add("b", simulator.mutate_keeping_length(query, 8));
}

/// A circle with three copies of a gene: one exact, one across the origin, and one on the reverse strand.
void write_plasmid(Simulator& simulator) {
  std::string gene;
  while (gene.size() < 300) {
    const std::string codon = simulator.random(bases, 3);
    if (yoke::align::translate(codon) != "*") gene += codon;
  }
  const std::string across = simulator.mutate(gene, bases, 3);
  const std::string reversed = yoke::align::reverse_complement(simulator.mutate(gene, bases, 10));
  std::string plasmid = across.substr(100);
  for (const std::string& part : {gene, reversed, across.substr(0, 100)})
    plasmid += simulator.random(bases, 1000) + part;
  FastaWriter("plasmid").add("plasmid", plasmid);
  FastaWriter("gene").add("gene", gene);
  FastaWriter("gene_product").add("protein", yoke::align::translate(gene));

  std::string primer = gene.substr(150, 20);
  for (const std::size_t position : {5, 14})
    primer[position] = primer[position] == 'A' || primer[position] == 'G' ? 'R' : 'Y';
  FastaWriter("primer").add("primer", primer);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: simulate_sequences FOLDER");
  std::filesystem::create_directories(argv[1]);
  std::filesystem::current_path(argv[1]);
  Simulator simulator;
  write_long_pairs(simulator);
  write_proteins(simulator);
  write_reads(simulator);
  write_huge_pair(simulator);
  write_plasmid(simulator);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
