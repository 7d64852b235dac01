#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "common/text_input.hpp"
#include "yoke/align/sequence.hpp"

namespace yoke::align {

inline constexpr std::size_t max_name_bytes = 4096;

/// Parses FASTA or FASTQ. The first header fixes the format, because a quality line may also begin with `>` or `@`.
class SequenceReader final : public SequenceSource {
 public:
  SequenceReader(const std::string& path, std::size_t max_length) : input_(path), max_length_(max_length) {}

  std::optional<Sequence> next() override;
  std::string origin() const override { return input_.origin(); }
  std::optional<double> fraction_read() const override { return input_.fraction_read(); }

 private:
  std::optional<char> peek_past_comments();
  std::string read_name();
  void read_letters_until(char mark, Sequence& record);
  void append_letters(std::string_view piece, Sequence& record) const;
  void read_quality(Sequence& record);
  [[noreturn]] void reject_stray_line() const;
  [[noreturn]] void reject(std::string_view problem) const {
    files::reject_line(input_.origin(), input_.line(), problem);
  }

  files::TextInput input_;
  std::size_t max_length_;
  std::optional<char> header_mark_;
};

}  // namespace yoke::align
