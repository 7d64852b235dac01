#include "yoke/align/writer.hpp"

#include <utility>

#include "common/npy_header.hpp"
#include "io/sam_writer.hpp"
#include "io/text_formats.hpp"
#include "yoke/error.hpp"

namespace yoke::align {
namespace {

/// A buffered writer for the formats in which each hit's text depends on no other hit.
class TextWriter final : public HitWriter {
 public:
  using AppendHit = void (*)(std::string&, const Hit&, const TextFormat&);

  TextWriter(Sink sink, TextFormat format, AppendHit append_hit)
      : sink_(std::move(sink)), format_(std::move(format)), append_hit_(append_hit) {
    if (format_.options.format == Format::tsv) append_tsv_header(text_, format_);
  }

  void write(Hit hit) override {
    append_hit_(text_, hit, format_);
    if (format_.options.unbuffered || text_.size() >= 1 << 16) flush();
  }

  void finish() override { flush(); }

 private:
  void flush() {
    sink_(text_);
    text_.clear();
  }

  Sink sink_;
  TextFormat format_;
  AppendHit append_hit_;
  std::string text_;
};

}  // namespace

std::unique_ptr<HitWriter> make_writer(WriterOptions options, Sink sink) {
  std::vector<const Column*> columns = choose_columns(options);
  const auto text_writer = [&](TextWriter::AppendHit append_hit) {
    return std::make_unique<TextWriter>(std::move(sink), TextFormat{std::move(options), std::move(columns)},
                                        append_hit);
  };
  switch (options.format) {
    case Format::tsv: return text_writer(append_tsv);
    case Format::blast6: return text_writer(append_blast6);
    case Format::paf: return text_writer(append_paf);
    case Format::pretty: return text_writer(append_pretty);
    case Format::sam:
    case Format::bam: return make_sam_writer(std::move(sink), options);
  }
  throw InvalidArgument("make_writer: the format is not one of Format's values");
}

void write_npy(const ScoreMatrix& matrix, const Sink& sink) {
  sink(files::npy_header("<i4", {static_cast<std::int64_t>(matrix.rows), static_cast<std::int64_t>(matrix.columns)}));
  sink({reinterpret_cast<const char*>(matrix.scores.data()), matrix.scores.size() * sizeof(std::int32_t)});
}

}  // namespace yoke::align
