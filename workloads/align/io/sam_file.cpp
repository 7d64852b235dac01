#include "io/sam_file.hpp"

#include <fmt/format.h>

#include <iterator>
#include <utility>

namespace yoke::align {
namespace {

/// Formats records as SAM text, and passes them to the sink in large pieces.
class SamText final : public SamFile {
 public:
  SamText(Sink sink, const SamHeader& header)
      : sink_(std::move(sink)), references_(header.references), text_(header.text) {}

  void write(const SamRecord& record) override {
    const auto or_star = [](std::string_view field) { return field.empty() ? "*" : field; };
    const auto end = std::back_inserter(text_);
    fmt::format_to(end, "{}\t{}\t{}\t{}\t{}\t", record.name, record.flags,
                   record.is_mapped() ? std::string_view(references_.at(record.reference).name) : "*", record.begin + 1,
                   record.mapping_quality);
    for (const auto& [length, operation] : record.runs) text_.append(std::to_string(length)) += operation;
    fmt::format_to(end, "{}\t*\t0\t0\t{}\t{}", record.runs.empty() ? "*" : "", or_star(record.bases),
                   or_star(record.quality));
    if (record.is_mapped()) fmt::format_to(end, "\tAS:i:{}\tNM:i:{}", record.score, record.edit_distance);
    text_ += '\n';
    if (text_.size() >= 1 << 16) finish();
  }

  void finish() override {
    sink_(text_);
    text_.clear();
  }

 private:
  Sink sink_;
  std::vector<SamHeader::Reference> references_;
  std::string text_;
};

}  // namespace

std::unique_ptr<SamFile> open_sam(Sink sink, const SamHeader& header) {
  return std::make_unique<SamText>(std::move(sink), header);
}

}  // namespace yoke::align
