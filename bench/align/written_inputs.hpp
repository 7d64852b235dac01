#pragma once

// Writes the larger inputs of the alignment benchmarks into the build folder, as plain files that every peer can read.
//
// DNA comes from E. coli K-12 in Debian's ragout-examples, or from a random genome of its length if that is absent.
// Differences are simulated from a fixed seed: nine in ten are substitutions, and the others indels of 1 to 3 bases.

#include <cstddef>
#include <limits>
#include <string>

namespace yoke::bench {

struct InputFiles {
  std::string queries;
  std::string targets;
};

/// Pairs of a stretch of the genome and a copy in which `percent` of the bases start a difference.
struct SimilarPairs {
  std::size_t count = 0;
  std::size_t length = 0;
  double percent = 0;
};

inline constexpr std::size_t genome_length = 4'639'675;

/// Returns "E. coli" or "a random genome".
std::string genome_name();

InputFiles write_pairs(const SimilarPairs& pairs);

/// Writes the genome, and reads from both of its strands as FASTQ.
InputFiles write_reads(const SimilarPairs& reads);

/// Copies the first `count` records of a file, which may be compressed, to NAME.fa. Returns the copy's path.
std::string write_plain_copy(const std::string& path, const std::string& name,
                             std::size_t count = std::numeric_limits<std::size_t>::max());

}  // namespace yoke::bench
