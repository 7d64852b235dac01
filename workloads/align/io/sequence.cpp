#include "yoke/align/sequence.hpp"

#include <numeric>
#include <utility>

#include "io/letter_loops.hpp"

namespace yoke::align {
namespace {

/// A source of sequences that are already in memory.
class SequenceList final : public SequenceSource {
 public:
  SequenceList(std::vector<Sequence> sequences, std::string origin)
      : sequences_(std::move(sequences)), origin_(std::move(origin)) {}

  std::optional<Sequence> next() override {
    if (taken_ == sequences_.size()) return std::nullopt;
    return std::move(sequences_[taken_++]);
  }

  bool read_into(Sequence& record) override {
    if (taken_ == sequences_.size()) return false;
    record = std::move(sequences_[taken_++]);
    return true;
  }

  std::string origin() const override { return origin_; }

  std::optional<double> fraction_read() const override {
    return sequences_.empty() ? 1.0 : static_cast<double>(taken_) / static_cast<double>(sequences_.size());
  }

 private:
  std::vector<Sequence> sequences_;
  std::string origin_;
  std::size_t taken_ = 0;
};

constexpr LetterTable complement_of = [] {
  constexpr std::string_view codes = "ACGTURYKMBVDHacgturykmbvdh";
  constexpr std::string_view mates = "TGCAAYRMKVBHDtgcaayrmkvbhd";
  LetterTable table{};
  std::iota(table.begin(), table.end(), 0);
  for (std::size_t i = 0; i < codes.size(); ++i) table[static_cast<unsigned char>(codes[i])] = mates[i];
  return table;
}();

}  // namespace

bool SequenceSource::read_into(Sequence& record) {
  std::optional<Sequence> read = next();
  if (read) record = std::move(*read);
  return read.has_value();
}

std::unique_ptr<SequenceSource> list_sequences(std::vector<Sequence> sequences, std::string origin) {
  return std::make_unique<SequenceList>(std::move(sequences), std::move(origin));
}

std::string reverse_complement(std::string_view letters) {
  std::string other(letters.size(), '\0');
  map_letters_reversed(complement_of, letters, reinterpret_cast<std::uint8_t*>(other.data()));
  return other;
}

}  // namespace yoke::align
