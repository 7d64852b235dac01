#pragma once

#include <memory>
#include <string>

#include "io/record_pool.hpp"
#include "jobs/encoding.hpp"

namespace yoke::align {

/// Streams the records of a job's queries or targets, and checks their letters.
class CheckedSource {
 public:
  CheckedSource(SequenceSource& source, const Encoding& encoding, Side side)
      : source_(source), encoding_(encoding), side_(side), origin_(source.origin()) {}

  /// Returns the next record, or null at the end of the source. Throws what `Encoding::check` does.
  std::shared_ptr<const Sequence> next() {
    std::shared_ptr<const Sequence> record = pool_.read(source_);
    if (record) encoding_.check(*record, side_, origin_);
    return record;
  }

 private:
  SequenceSource& source_;
  const Encoding& encoding_;
  Side side_;
  std::string origin_;
  RecordPool pool_;
};

}  // namespace yoke::align
