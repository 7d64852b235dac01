#include "hit_list.hpp"

#include <algorithm>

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

void HitList::add(const align::Hit& hit, const align::Options& options) {
  const align::Alignment& found = hit.alignment;
  const std::string cigar = to_string(found.cigar);
  const align::AlignedRows rows = options.score_only ? align::AlignedRows() : aligned_rows(hit, options.scoring);
  Row row{.query_length = hit.query->letters.size(),
          .target_length = hit.target->letters.size(),
          .query_index = hit.query_index,
          .target_index = hit.target_index,
          .alignment = {found.score,
                        found.strand,
                        found.query_begin,
                        found.query_end,
                        found.target_begin,
                        found.target_end,
                        {},
                        found.score_scale,
                        found.query_frame,
                        found.target_frame},
          .significance = hit.significance};
  if (!options.score_only) row.summary = summarize(hit, options.scoring);

  const std::scoped_lock guard(mutex_);
  for (std::size_t index = 0; const std::string* text : {&hit.query->name, &hit.target->name, &hit.query->description,
                                                         &hit.target->description, &cigar, &rows.query, &rows.target}) {
    added_.text += *text;
    row.text_sizes[index++] = text->size();
  }
  added_.rows.push_back(std::move(row));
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
  std::array<std::string_view, std::tuple_size_v<decltype(row.text_sizes)>> texts;
  std::ranges::transform(row.text_sizes, texts.begin(), [&](std::size_t size) { return take_front(text, size); });
  const auto& [query_name, target_name, query_description, target_description, cigar, query_row, target_row] = texts;
  // Objects that are equal are shared where that is easy to see, since making them is most of the work.
  const nb::object query = as_text(query_name);
  const nb::object target = target_name == query_name ? query : as_text(target_name);
  const nb::object query_index = nb::int_(row.query_index);
  const auto header = [](const nb::object& name, std::string_view name_text, std::string_view description) {
    return description.empty() ? name : as_text(fmt::format("{} {}", name_text, description));
  };
  const auto traced = [&](auto member) { return row.summary ? nb::cast((*row.summary).*member) : nb::none(); };
  const auto strand = static_cast<char>(found.strand);
  using align::HitSummary;
  std::array<nb::object, 27> fields{query,
                                    target,
                                    found.score_scale == 1 ? nb::cast(found.score) : nb::cast(found.real_score()),
                                    as_text({&strand, 1}),
                                    nb::int_(found.query_begin),
                                    nb::int_(found.query_end),
                                    nb::int_(found.target_begin),
                                    nb::int_(found.target_end),
                                    as_text(cigar),
                                    query_index,
                                    row.target_index == row.query_index ? query_index : nb::int_(row.target_index),
                                    row.significance ? nb::cast(row.significance->bit_score) : nb::none(),
                                    row.significance ? nb::cast(row.significance->e_value) : nb::none(),
                                    traced(&HitSummary::identity),
                                    traced(&HitSummary::query_coverage),
                                    traced(&HitSummary::target_coverage),
                                    nb::int_(row.query_length),
                                    nb::int_(row.target_length),
                                    traced(&HitSummary::columns),
                                    traced(&HitSummary::matches),
                                    traced(&HitSummary::mismatches),
                                    traced(&HitSummary::gaps),
                                    row.summary ? as_text(query_row) : nb::none(),
                                    row.summary ? as_text(target_row) : nb::none(),
                                    header(query, query_name, query_description),
                                    header(target, target_name, target_description),
                                    as_text(frame_text(found))};
  // The named tuple is allocated directly, because calling its class would run slow Python code.
  PyObject* hit = class_->tp_alloc(class_, fields.size());
  if (!hit) throw nb::python_error();
  PyObject_GC_UnTrack(hit);
  for (Py_ssize_t index = 0; nb::object & field : fields) PyTuple_SET_ITEM(hit, index++, field.release().ptr());
  return nb::steal(hit);
}

}  // namespace yoke::python
