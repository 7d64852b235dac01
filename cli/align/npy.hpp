#pragma once

#include <cstdint>
#include <span>

#include "support/output_file.hpp"

namespace yoke::cli {

/// Writes a matrix, given by row, in NumPy's format 1.0.
void write_npy(const OutputFile& file, std::span<const std::int32_t> cells, std::size_t columns);

}  // namespace yoke::cli
