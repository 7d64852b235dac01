#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "bindings.hpp"
#include "yoke/align/align.hpp"

namespace yoke::python {

/// Converts hits into a Python list of named tuples while the alignment is still running. For short pairs, the
/// conversion takes a large fraction of the time of the alignment, so it pays to overlap the two.
class HitList {
 public:
  explicit HitList(nb::handle hit_class) : class_(reinterpret_cast<PyTypeObject*>(hit_class.ptr())) {}

  /// Queues a hit. The alignment's thread calls it, without the GIL.
  void add(const align::Hit& hit, const align::Options& options);
  /// Converts the queued hits, and returns the list of all hits so far. The caller must hold the GIL.
  const nb::list& convert();

 private:
  /// A queued hit. Its strings are in `Rows::text`.
  struct Row {
    /// The lengths of the two names, the two descriptions, the CIGAR and the two rows.
    std::array<std::size_t, 7> text_sizes;
    std::size_t query_length;
    std::size_t target_length;
    std::size_t query_index;
    std::size_t target_index;
    align::Alignment alignment;  ///< Without its CIGAR.
    std::optional<align::Significance> significance;
    std::optional<align::HitSummary> summary;
  };
  /// A batch of queued hits, with their strings concatenated in order.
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
