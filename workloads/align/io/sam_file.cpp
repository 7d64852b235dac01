#include "io/sam_file.hpp"

#include <utility>

#include "io/fields.hpp"

namespace yoke::align {
namespace {

/// Formats records as SAM text, and passes them to the sink in large pieces.
class SamText final : public SamFile {
 public:
  SamText(Sink sink, const SamHeader& header)
      : sink_(std::move(sink)), references_(header.references), text_(header.text) {}

  void write(const SamRecord& record) override {
    const auto or_star = [](std::string_view field) { return field.empty() ? "*" : field; };
    append_fields(text_, record.name, record.flags,
                  record.is_mapped() ? std::string_view(references_.at(record.reference).name) : "*", record.begin + 1,
                  record.mapping_quality);
    for (const auto& [length, operation] : record.runs) {
      append_field(text_, length);
      text_ += operation;
    }
    append_fields(text_, record.runs.empty() ? "*" : "", "*\t0\t0", or_star(record.bases), or_star(record.quality));
    if (record.is_mapped()) {
      append_fields(text_ += "AS:i:", record.score);
      append_fields(text_ += "NM:i:", record.edit_distance);
    }
    text_.back() = '\n';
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
