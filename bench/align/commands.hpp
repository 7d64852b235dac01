#pragma once

// Turns the command lines of yoke and its peers into benchmark cases.

#include <functional>
#include <sstream>
#include <string>
#include <vector>

#include "support/instruction_set.hpp"
#include "support/process.hpp"
#include "support/timing.hpp"

namespace yoke::bench {

using Arguments = std::vector<std::string>;

inline Arguments operator+(Arguments words, const Arguments& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// Extracts the answer from a program's standard output.
using OutputReader = std::function<Answer(std::istream&)>;

/// Reads a header, and then rows with a score in the third column.
inline Answer read_scores(std::istream& rows) {
  Answer scores;
  for (std::string skipped; std::getline(rows, skipped) >> skipped >> skipped;) rows >> scores.emplace_back();
  return scores;
}

/// Returns a case that times a program from its start to its exit.
inline BenchCase program_case(std::string name, Arguments command, Cores cores = Cores::one,
                              OutputReader read = read_scores) {
  return {std::move(name), [command = std::move(command), cores, read = std::move(read)] {
            ProcessRun run = run_program(command, cores);
            std::istringstream output(std::move(run.output));
            return RunResult{run.seconds, read(output), run.peak_megabytes};
          }};
}

/// Returns a case that runs `yoke align` on one core.
inline BenchCase yoke_align_case(std::string name, const Arguments& arguments, OutputReader read = read_scores) {
  return program_case(std::move(name), Arguments{"yoke", "align", "--quiet", "--device", "cpu"} + arguments, Cores::one,
                      std::move(read));
}

/// Checks yoke's speed-up over parasail, whose target depends on the instruction set that yoke chooses here.
inline void check_against_parasail(const Timing& parasail, const Timing& yoke, double with_avx2, double with_avx512) {
  const std::string instruction_set = widest_instruction_set();
  print_target_check("against parasail, with " + instruction_set, ratio(parasail.seconds, yoke.seconds), "x",
                     Bound::at_least, instruction_set == "AVX-512" ? with_avx512 : with_avx2);
}

}  // namespace yoke::bench
