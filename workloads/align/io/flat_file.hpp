#pragma once

#include <cstddef>
#include <cstdint>

#include "common/text_input.hpp"
#include "yoke/align/sequence.hpp"

namespace yoke::align {

/// Reads one GenBank, GenPept, EMBL or UniProt record, from its `LOCUS` or `ID` line to its `//`.
///
/// The name is the accession with its version, or else the accession, the entry's name or the record's `number`. Throws
/// `BadInput` if the record lacks its sequence or its `//`, or has fewer letters than it states.
Sequence read_flat_record(files::TextInput& input, std::uint64_t number, std::size_t max_length);

}  // namespace yoke::align
