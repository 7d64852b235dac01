#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "yoke/export.h"

namespace yoke::phylo {

enum class DataType : std::uint8_t { dna, protein };

/// A multiple sequence alignment: sequences of equal length, each with a distinct name.
struct Alignment {
  std::string origin;  ///< Where the alignment came from, such as a path. Error messages quote it.
  std::vector<std::string> names;
  /// The sequences, in the order of `names`. Letters are in upper case, with `-` for a gap and `?` for missing data.
  /// Which letters are allowed depends on the model.
  std::vector<std::string> rows;
  /// The data type, if the file states one. Only NEXUS files can.
  std::optional<DataType> declared_type;
  /// If the file excludes sites, `rows` lacks them, and this has each remaining site's number in the file, from 1.
  std::vector<std::size_t> site_numbers;
  std::vector<std::string> notes;  ///< What a user should know about how the file was read.
  std::size_t excluded_sites = 0;  ///< The number of sites that the file excludes.
};

/// Reads a FASTA, PHYLIP or NEXUS file, plain or compressed, and detects the format from its contents. The path `-`
/// means standard input.
///
/// Throws `BadInput` if the file is malformed, and `IoError` if it cannot be read.
YOKE_API Alignment read_alignment(const std::string& path);

}  // namespace yoke::phylo
