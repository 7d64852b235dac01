#include "yoke/align/align.hpp"

#include <deque>

#include "gil.hpp"
#include "values.hpp"

namespace yoke::python {
namespace {

/// They take about 500 bytes each.
constexpr std::size_t max_hits = 20'000'000;

/// Names, which may be left out, and letters. Both lie in the caller's strings.
using Strings = std::pair<std::vector<std::string_view>, std::vector<std::string_view>>;
using Sequences = std::variant<Strings, Path>;

class StringSource final : public align::SequenceSource {
 public:
  StringSource(const Strings& strings, std::string origin) : strings_(strings), origin_(std::move(origin)) {}

  std::optional<align::Sequence> next() override {
    const auto& [names, letters] = strings_;
    if (taken_ == letters.size()) return std::nullopt;
    const std::size_t index = taken_++;
    return align::Sequence{names.empty() ? std::to_string(taken_) : std::string(names.at(index)),
                           std::string(letters[index])};
  }
  std::string origin() const override { return origin_; }

 private:
  const Strings& strings_;
  std::string origin_;
  std::size_t taken_ = 0;
};

align::SampledSource source_of(const Sequences& sequences, const char* origin) {
  if (const Path* path = std::get_if<Path>(&sequences)) return align::SampledSource(align::read_sequences(*path));
  return align::SampledSource(std::make_unique<StringSource>(std::get<Strings>(sequences), origin));
}

/// A hit without its sequences' letters.
struct Row {
  std::string query;
  std::string target;
  std::size_t query_index = 0;
  std::size_t target_index = 0;
  align::Alignment alignment;
  std::optional<align::Significance> significance;
};

class AlignJob {
 public:
  explicit AlignJob(const Keywords& keywords)
      : mode_(keywords.choose<align::Mode>("mode", {{"local", align::Mode::local},
                                                    {"global", align::Mode::global},
                                                    {"semiglobal", align::Mode::semiglobal},
                                                    {"infix", align::Mode::infix}})),
        both_strands_(keywords.choose<bool>("strand", {{"forward", false}, {"both", true}})),
        score_only_(keywords.get<bool>("score_only")),
        pairs_(keywords.get<bool>("pairs")) {
    keywords.read("top", top_);
    keywords.read("match", choice_.match);
    keywords.read("mismatch", choice_.mismatch);
    keywords.read("gap_open", choice_.gap_open);
    keywords.read("gap_extend", choice_.gap_extend);
    if (keywords.is_given("matrix")) choice_.matrix = keywords.get<Path>("matrix");
    if (!keywords.is_given("alphabet")) return;
    choice_.alphabet = keywords.choose<align::Alphabet>(
        "alphabet", {{"nucleotide", align::Alphabet::nucleotide}, {"protein", align::Alphabet::protein}});
  }

  std::deque<Row> run(const Pool& pool, const Sequences& given_queries, const Sequences& given_targets,
                      const std::stop_token& stop) const {
    align::SampledSource queries = source_of(given_queries, "queries");
    align::SampledSource targets = source_of(given_targets, "targets");
    const align::Aligner aligner(pool, {.scoring = choose_scoring(choice_, queries, targets),
                                        .mode = mode_,
                                        .both_strands = both_strands_,
                                        .score_only = score_only_,
                                        .stop = stop});
    std::deque<Row> rows;
    const align::HitSink keep = [&](align::Hit hit) {
      check_count(rows.size() + 1);
      rows.push_back({hit.query->name, hit.target->name, hit.query_index, hit.target_index, std::move(hit.alignment),
                      hit.significance});
    };
    if (pairs_) {
      aligner.align_pairs(queries, targets, keep);
      return rows;
    }
    const align::Database database(aligner, targets);
    const Strings* listed = std::get_if<Strings>(&given_queries);
    const std::size_t least_queries = listed ? listed->second.size() : queries.sample().size();
    check_count(least_queries * std::min(top_.value_or(SIZE_MAX), database.size()));
    top_ ? database.search(queries, *top_, keep) : database.align_all(queries, keep);
    return rows;
  }

 private:
  static void check_count(std::size_t hits) {
    if (hits <= max_hits) return;
    throw InvalidArgument(
        fmt::format("the list would have over {} hits; use pairs=True for record i against record i, top= for each "
                    "query's best, or "
                    "fewer queries at a time",
                    max_hits));
  }

  align::ScoringChoice choice_;
  align::Mode mode_;
  bool both_strands_;
  bool score_only_;
  bool pairs_;
  std::optional<std::size_t> top_;
};

/// Fills a named tuple in place: calling its class would take as long as aligning a short pair does.
nb::object as_hit(nb::handle hit_class, const Row& row) {
  const align::Alignment& found = row.alignment;
  const auto strand = static_cast<char>(found.strand);
  std::array<nb::object, 13> fields{as_text(row.query),
                                    as_text(row.target),
                                    nb::int_(found.score),
                                    as_text({&strand, 1}),
                                    nb::int_(found.query_begin),
                                    nb::int_(found.query_end),
                                    nb::int_(found.target_begin),
                                    nb::int_(found.target_end),
                                    as_text(to_string(found.cigar)),
                                    nb::int_(row.query_index),
                                    nb::int_(row.target_index),
                                    row.significance ? nb::cast(row.significance->bit_score) : nb::none(),
                                    row.significance ? nb::cast(row.significance->e_value) : nb::none()};
  auto* type = reinterpret_cast<PyTypeObject*>(hit_class.ptr());
  PyObject* hit = type->tp_alloc(type, fields.size());
  if (!hit) throw nb::python_error();
  PyObject_GC_UnTrack(hit);  // it can be in no cycle, and the collector would look at each again and again
  for (Py_ssize_t index = 0; nb::object & field : fields) PyTuple_SET_ITEM(hit, index++, field.release().ptr());
  return nb::steal(hit);
}

nb::list align_sequences(const Held<Pool>& pool, const Sequences& queries, const Sequences& targets,
                         const nb::type_object& hit_class, const nb::kwargs& given) {
  const AlignJob job{Keywords(given)};
  std::deque<Row> rows =
      interruptibly([&](const std::stop_token& stop) { return job.run(*pool, queries, targets, stop); });
  nb::list hits;
  for (; !rows.empty(); rows.pop_front()) {
    if (rows.size() % 65'536 == 0) handle_signals();
    hits.append(as_hit(hit_class, rows.front()));
  }
  return hits;
}

nb::list records_in(const Path& path) {
  const std::unique_ptr<align::SequenceSource> source = without_gil([&] { return align::read_sequences(path); });
  nb::list records;
  while (const std::optional<align::Sequence> record = without_gil([&] { return source->next(); })) {
    handle_signals();
    records.append(nb::make_tuple(as_text(record->name), record->letters));
  }
  return records;
}

}  // namespace

void bind_align(nb::module_& module) {
  module.def("align", align_sequences);
  module.def("records_in", records_in);
}

}  // namespace yoke::python
