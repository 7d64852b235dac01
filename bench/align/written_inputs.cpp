#include "align/written_inputs.hpp"

#include <fmt/format.h>
#include <fmt/os.h>

#include <filesystem>

#include "../demo/simulator.hpp"
#include "yoke/align/sequence.hpp"

namespace yoke::bench {
namespace {

constexpr const char* real_genome = "/usr/share/doc/ragout/examples/E.Coli/references/MG1655-K12.fasta.gz";

std::string load_genome() {
  if (!std::filesystem::exists(real_genome)) return demo::Simulator().random(demo::bases, genome_length);
  return align::read_sequences(real_genome)->next().value_or(align::Sequence{}).letters;
}

std::string written_path(const std::string& name) { return YOKE_SIMULATED_DATA "/" + name; }

std::string random_stretch(const std::string& genome, std::size_t length, demo::Simulator& simulator) {
  return genome.substr(simulator.below(genome.size() - length + 1), length);
}

}  // namespace

std::string genome_name() { return std::filesystem::exists(real_genome) ? "E. coli" : "a random genome"; }

InputFiles write_pairs(const SimilarPairs& pairs) {
  const std::string stem = written_path(fmt::format("pairs_{}x{}_{}", pairs.count, pairs.length, pairs.percent));
  InputFiles files{stem + "_a.fa", stem + "_b.fa"};
  fmt::ostream queries = fmt::output_file(files.queries);
  fmt::ostream targets = fmt::output_file(files.targets);
  const std::string genome = load_genome();
  demo::Simulator simulator;
  for (std::size_t index = 1; index <= pairs.count; ++index) {
    const std::string target = random_stretch(genome, pairs.length, simulator);
    queries.print(">a{}\n{}\n", index, simulator.diverge(target, pairs.percent));
    targets.print(">b{}\n{}\n", index, target);
  }
  return files;
}

InputFiles write_reads(const SimilarPairs& reads) {
  InputFiles files{written_path("genome_reads.fq"), written_path("genome.fa")};
  const std::string genome = load_genome();
  fmt::output_file(files.targets).print(">genome\n{}\n", genome);
  fmt::ostream queries = fmt::output_file(files.queries);
  demo::Simulator simulator;
  for (std::size_t index = 1; index <= reads.count; ++index) {
    const std::string origin = random_stretch(genome, 2 * reads.length, simulator);
    const std::string read = simulator.diverge(origin, reads.percent).substr(0, reads.length);
    queries.print("@read{}\n{}\n+\n{}\n", index, index % 2 == 1 ? read : align::reverse_complement(read),
                  std::string(read.size(), 'I'));
  }
  return files;
}

std::string write_plain_copy(const std::string& path, const std::string& name, std::size_t count) {
  std::string copy_path = written_path(name + ".fa");
  fmt::ostream copy = fmt::output_file(copy_path);
  const auto source = align::read_sequences(path);
  for (std::size_t index = 0; index < count; ++index) {
    const auto sequence = source->next();
    if (!sequence) break;
    copy.print(">{}\n{}\n", sequence->name, sequence->letters);
  }
  return copy_path;
}

}  // namespace yoke::bench
