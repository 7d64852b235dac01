#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "yoke/align/align.hpp"

namespace yoke::cli {

/// A file whose first records can be looked at before they are read.
class SampledSource final : public align::SequenceSource {
 public:
  explicit SampledSource(const std::string& path);

  /// Valid until the first `next`. It holds a second record if there is one.
  std::span<const align::Sequence> sample() const { return sample_; }

  std::optional<align::Sequence> next() override;
  std::string origin() const override { return file_->origin(); }
  std::optional<double> fraction_read() const override;

 private:
  std::unique_ptr<align::SequenceSource> file_;
  std::vector<align::Sequence> sample_;
  std::size_t taken_ = 0;
};

/// A database's targets, read again.
class DatabaseSource final : public align::SequenceSource {
 public:
  DatabaseSource(const align::Database& database, std::string origin)
      : database_(database), origin_(std::move(origin)) {}

  std::optional<align::Sequence> next() override;
  std::string origin() const override { return origin_; }

 private:
  const align::Database& database_;
  std::string origin_;
  std::size_t taken_ = 0;
};

}  // namespace yoke::cli
