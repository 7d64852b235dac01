#include "hit_list.hpp"

#include "values.hpp"

namespace yoke::python {
namespace {

/// Disables Python's cycle collector for its lifetime. Hits cannot form cycles, but allocating many of them would
/// trigger the collector repeatedly.
class GcDisabled {
 public:
  GcDisabled() = default;
  GcDisabled(const GcDisabled&) = delete;
  GcDisabled& operator=(const GcDisabled&) = delete;
  ~GcDisabled() {
    if (was_on_) PyGC_Enable();
  }

 private:
  bool was_on_ = PyGC_Disable() != 0;
};

std::string_view take_front(std::string_view& text, std::size_t size) {
  return std::exchange(text, text.substr(size)).substr(0, size);
}

}  // namespace

void HitList::add(const align::Hit& hit) {
  const align::Alignment& found = hit.alignment;
  const std::string cigar = to_string(found.cigar);
  const std::scoped_lock guard(mutex_);
  added_.text.append(hit.query->name).append(hit.target->name).append(cigar);
  added_.rows.push_back(
      {{hit.query->name.size(), hit.target->name.size(), cigar.size()},
       hit.query_index,
       hit.target_index,
       {found.score, found.strand, found.query_begin, found.query_end, found.target_begin, found.target_end},
       hit.significance});
}

const nb::list& HitList::convert() {
  taken_.rows.clear();
  taken_.text.clear();
  {
    const std::scoped_lock guard(mutex_);
    std::swap(taken_, added_);
  }
  const GcDisabled paused;
  std::string_view text = taken_.text;
  for (const Row& row : taken_.rows) hits_.append(as_tuple(row, text));
  return hits_;
}

nb::object HitList::as_tuple(const Row& row, std::string_view& text) const {
  const align::Alignment& found = row.alignment;
  const std::string_view query_name = take_front(text, row.text_sizes[0]);
  const std::string_view target_name = take_front(text, row.text_sizes[1]);
  const nb::object query = as_text(query_name);
  const nb::object query_index = nb::int_(row.query_index);
  const auto strand = static_cast<char>(found.strand);
  std::array<nb::object, 13> fields{query,
                                    target_name == query_name ? query : as_text(target_name),
                                    nb::int_(found.score),
                                    as_text({&strand, 1}),
                                    nb::int_(found.query_begin),
                                    nb::int_(found.query_end),
                                    nb::int_(found.target_begin),
                                    nb::int_(found.target_end),
                                    as_text(take_front(text, row.text_sizes[2])),
                                    query_index,
                                    row.target_index == row.query_index ? query_index : nb::int_(row.target_index),
                                    row.significance ? nb::cast(row.significance->bit_score) : nb::none(),
                                    row.significance ? nb::cast(row.significance->e_value) : nb::none()};
  // The named tuple is allocated directly, because calling its class would run slow Python code.
  PyObject* hit = class_->tp_alloc(class_, fields.size());
  if (!hit) throw nb::python_error();
  PyObject_GC_UnTrack(hit);
  for (Py_ssize_t index = 0; nb::object & field : fields) PyTuple_SET_ITEM(hit, index++, field.release().ptr());
  return nb::steal(hit);
}

}  // namespace yoke::python
