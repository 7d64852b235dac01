// Implements `SampledSource`, which reads enough records ahead to detect their alphabet.

#include "yoke/align/sequence.hpp"

namespace yoke::align {

SampledSource::SampledSource(std::unique_ptr<SequenceSource> source) : source_(std::move(source)) {
  constexpr std::size_t enough_letters = 10'000;
  constexpr std::size_t enough_records = 1'000;
  for (std::size_t letters = 0; sample_.size() < 2 || (letters < enough_letters && sample_.size() < enough_records);) {
    std::optional<Sequence> record = source_->next();
    if (!record) break;
    letters += record->letters.size();
    sample_.push_back(std::move(*record));
  }
}

std::optional<Sequence> SampledSource::next() {
  if (taken_ < sample_.size()) return std::move(sample_[taken_++]);
  return source_->next();
}

bool SampledSource::read_into(Sequence& record) {
  return taken_ < sample_.size() ? SequenceSource::read_into(record) : source_->read_into(record);
}

std::optional<double> SampledSource::fraction_read() const {
  const std::optional<double> fraction = source_->fraction_read();
  if (!fraction || taken_ == sample_.size()) return fraction;
  return *fraction * static_cast<double>(taken_) / static_cast<double>(sample_.size());
}

}  // namespace yoke::align
