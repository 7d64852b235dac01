#include "yoke/align/writer.hpp"

#include <unistd.h>

#include <utility>

#include "io/sam_writer.hpp"
#include "io/text_formats.hpp"
#include "text/descriptor.hpp"
#include "yoke/error.hpp"

namespace yoke::align {
namespace {

/// Buffers the formats that need nothing but the hit at hand.
class TextWriter final : public HitWriter {
 public:
  using AppendHit = void (*)(std::string&, const Hit&, const WriterOptions&);

  TextWriter(int descriptor, std::string destination, WriterOptions options, AppendHit append_hit)
      : descriptor_(descriptor),
        destination_(std::move(destination)),
        options_(std::move(options)),
        append_hit_(append_hit),
        flush_bytes_(isatty(descriptor) == 1 ? 0 : 64 * 1024) {
    if (options_.format == Format::tsv) append_tsv_header(text_, options_);
  }

  void write(Hit hit) override {
    append_hit_(text_, hit, options_);
    if (text_.size() >= flush_bytes_) flush();
  }

  void finish() override { flush(); }

 private:
  void flush() {
    text::write_all(descriptor_, text_, destination_);
    text_.clear();
  }

  int descriptor_;
  std::string destination_;
  WriterOptions options_;
  AppendHit append_hit_;
  std::size_t flush_bytes_;  // A person at a terminal sees each hit at once.
  std::string text_;
};

}  // namespace

std::unique_ptr<HitWriter> make_writer(int descriptor, std::string destination, WriterOptions options) {
  const auto text_writer = [&](TextWriter::AppendHit append_hit) {
    return std::make_unique<TextWriter>(descriptor, std::move(destination), std::move(options), append_hit);
  };
  switch (options.format) {
    case Format::tsv: return text_writer(append_tsv);
    case Format::blast6: return text_writer(append_blast6);
    case Format::paf: return text_writer(append_paf);
    case Format::pretty: return text_writer(append_pretty);
    case Format::sam:
    case Format::bam: return make_sam_writer(descriptor, std::move(destination), options);
  }
  throw InvalidArgument("make_writer: the format is not one of Format's values");
}

}  // namespace yoke::align
