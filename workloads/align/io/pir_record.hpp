#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "common/text_input.hpp"
#include "io/letter_parser.hpp"

namespace yoke::align {

/// The length of a PIR sequence type with its semicolon, such as `P1;`.
inline constexpr std::size_t pir_type_bytes = 3;

/// Whether `name` begins with a PIR sequence type.
bool has_pir_type(std::string_view name);

/// Reads the lines after a header that has a PIR type, and gives the sequence lines to `parser`, which fills `record`.
///
/// A FASTA name may begin in the same way, so the record's shape decides, unless the previous record was PIR
/// (`after_pir`). Returns the title line of a PIR record, and nothing for a FASTA record. Throws `BadInput` if the
/// record could be either, or if it is PIR and lacks its final `*`.
std::optional<std::string> read_pir_or_fasta(files::TextInput& input, LetterParser& parser, Sequence& record,
                                             bool after_pir);

}  // namespace yoke::align
