#include "yoke/align/sequence.hpp"

#include <array>
#include <numeric>
#include <utility>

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

  std::string origin() const override { return origin_; }

  std::optional<double> fraction_read() const override {
    return sequences_.empty() ? 1.0 : static_cast<double>(taken_) / static_cast<double>(sequences_.size());
  }

 private:
  std::vector<Sequence> sequences_;
  std::string origin_;
  std::size_t taken_ = 0;
};

constexpr std::array<unsigned char, 256> complement_of = [] {
  constexpr std::string_view codes = "ACGTURYKMBVDHacgturykmbvdh";
  constexpr std::string_view mates = "TGCAAYRMKVBHDtgcaayrmkvbhd";
  std::array<unsigned char, 256> table{};
  std::iota(table.begin(), table.end(), 0);
  for (std::size_t i = 0; i < codes.size(); ++i) table[static_cast<unsigned char>(codes[i])] = mates[i];
  return table;
}();

}  // namespace

std::unique_ptr<SequenceSource> list_sequences(std::vector<Sequence> sequences, std::string origin) {
  return std::make_unique<SequenceList>(std::move(sequences), std::move(origin));
}

std::string reverse_complement(std::string_view letters) {
  std::string other(letters.rbegin(), letters.rend());
  for (char& letter : other) letter = static_cast<char>(complement_of[static_cast<unsigned char>(letter)]);
  return other;
}

}  // namespace yoke::align
