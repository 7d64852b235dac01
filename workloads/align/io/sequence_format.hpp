#pragma once

#include "common/text_input.hpp"

namespace yoke::align {

/// `fasta` includes PIR, and `flat_file` is GenBank, EMBL or UniProt. `bare` is one sequence without a header.
enum class SequenceFormat { fasta, fastq, flat_file, bare };

/// Decides the format from the buffered start of `input`, which must stand at its first word. It skips the preamble of
/// a GenBank release file. Throws `BadInput` for any other format, and names that format if it is a common one.
SequenceFormat detect_sequence_format(files::TextInput& input);

}  // namespace yoke::align
