#pragma once

#include <string_view>
#include <vector>

namespace yoke::phylo {

/// Returns the text of each file in models/matrices. A matrix there starts with a line of `>`, its name and its source.
/// Its numbers follow in the order of a PAML file.
std::vector<std::string_view> published_matrix_files();

}  // namespace yoke::phylo
