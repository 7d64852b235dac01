#pragma once

#include <fmt/format.h>

#include <sstream>
#include <string>
#include <vector>

#include "yoke/phylo/alignment.hpp"

namespace yoke::beagle {

/// Returns a complete input file for MrBayes, whose run writes its samples to `out.p`, or with several runs to
/// `out.run1.p`. The settings come before the data, because after it they would change the random starting state.
inline std::string mrbayes_input(const phylo::Alignment& alignment, std::string_view type, std::string_view settings,
                                 std::string_view model, int generations,
                                 std::string_view chains = "nruns=1 nchains=1") {
  std::string rows;
  for (std::size_t row = 0; row < alignment.rows.size(); ++row)
    rows += fmt::format("t{} {}\n", row, alignment.rows[row]);
  return fmt::format(
      "#NEXUS\nbegin mrbayes; set autoclose=yes nowarn=yes seed=12345 swapseed=54321; set usebeagle=yes {}; end;\n"
      "begin data; dimensions ntax={} nchar={}; format datatype={} gap=- missing=?; matrix\n{};\nend;\n"
      "begin mrbayes; {};\nmcmc ngen={} {} samplefreq={} printfreq=100000 diagnfreq=100000 "
      "checkpoint=no "
      "filename=out; end;\n",
      settings, alignment.rows.size(), alignment.rows[0].size(), type, rows, model, generations, chains,
      generations / 20);
}

/// Returns the sampled log-likelihoods in the text of a `.p` file.
inline std::vector<double> sampled_likelihoods(const std::string& samples) {
  std::vector<double> values;
  std::istringstream lines(samples);
  for (std::string line; std::getline(lines, line);) {
    if (double generation = 0, value = 0; std::istringstream(line) >> generation >> value) values.push_back(value);
  }
  return values;
}

}  // namespace yoke::beagle
