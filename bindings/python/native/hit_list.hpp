#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "parts.hpp"
#include "yoke/align/alignment.hpp"

namespace yoke::python {

/// Turns hits into a list of named tuples while the job still runs, since that takes a good part of the time that
/// aligning short pairs does.
class HitList {
 public:
  explicit HitList(nb::handle hit_class) : class_(reinterpret_cast<PyTypeObject*>(hit_class.ptr())) {}

  /// For the job's thread, without the interpreter's lock.
  void add(const align::Hit& hit);
  /// With the lock. Returns all hits so far.
  const nb::list& convert();

 private:
  struct Row {
    std::array<std::size_t, 3> text_sizes;  ///< Of the two names and the CIGAR.
    std::size_t query_index;
    std::size_t target_index;
    align::Alignment alignment;  ///< Without its CIGAR.
    std::optional<align::Significance> significance;
  };
  struct Rows {
    std::vector<Row> rows;
    std::string text;
  };

  nb::object as_tuple(const Row& row, std::string_view& text) const;

  PyTypeObject* class_;
  nb::list hits_;
  Rows taken_;
  std::mutex mutex_;
  Rows added_;
};

}  // namespace yoke::python
