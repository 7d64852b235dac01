#include "align/sources.hpp"

namespace yoke::cli {

SampledSource::SampledSource(const std::string& path) : file_(align::read_sequences(path)) {
  constexpr std::size_t enough_letters = 10'000;
  constexpr std::size_t enough_records = 1'000;
  for (std::size_t letters = 0; sample_.size() < 2 || (letters < enough_letters && sample_.size() < enough_records);) {
    std::optional<align::Sequence> record = file_->next();
    if (!record) break;
    letters += record->letters.size();
    sample_.push_back(std::move(*record));
  }
}

std::optional<align::Sequence> SampledSource::next() {
  if (taken_ < sample_.size()) return std::move(sample_[taken_++]);
  return file_->next();
}

std::optional<double> SampledSource::fraction_read() const {
  const std::optional<double> fraction = file_->fraction_read();
  if (!fraction || taken_ == sample_.size()) return fraction;
  return *fraction * static_cast<double>(taken_) / static_cast<double>(sample_.size());
}

std::optional<align::Sequence> DatabaseSource::next() {
  if (taken_ == database_.size()) return std::nullopt;
  return *database_.at(taken_++);
}

}  // namespace yoke::cli
