// The native part of `yoke.align`.

#include "yoke/align/align.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>

#include "gil.hpp"
#include "hit_list.hpp"
#include "values.hpp"

namespace yoke::python {
namespace {

/// Limits the memory of the returned list, in which a hit takes about 600 bytes besides its rows.
constexpr std::size_t max_hits = 20'000'000;

/// The names, letters and descriptions of sequences. The first and last lists are empty if no sequence has one. All
/// point into the caller's Python strings.
using Strings = std::tuple<std::vector<std::string_view>, std::vector<std::string_view>, std::vector<std::string_view>>;
using Sequences = std::variant<Strings, Path>;

/// Reads sequences from Python strings. Unnamed sequences are numbered from 1.
class StringSource final : public align::SequenceSource {
 public:
  StringSource(const Strings& strings, std::string origin) : strings_(strings), origin_(std::move(origin)) {}

  std::optional<align::Sequence> next() override {
    const auto& [names, letters, descriptions] = strings_;
    if (taken_ == letters.size()) return std::nullopt;
    const std::size_t index = taken_++;
    return align::Sequence{names.empty() ? std::to_string(taken_) : std::string(names.at(index)),
                           std::string(letters[index]), "",
                           std::string(descriptions.empty() ? "" : descriptions.at(index))};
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

/// One call of `yoke.align`. The constructor reads the options and needs the GIL; `run` does not.
class AlignJob {
 public:
  explicit AlignJob(const Keywords& keywords)
      : score_only_(keywords.get<bool>("score_only")),
        pairs_(keywords.get<bool>("pairs")),
        ties_(keywords.get<bool>("ties")),
        circular_(keywords.get<bool>("circular")),
        genetic_code_(keywords.get<int>("genetic_code")) {
    read_scoring(keywords);
    keywords.read("top", top_);
    keywords.read("hits", hits_);
    keywords.read("evalue", cutoffs_.e_value);
    keywords.read("min_score", cutoffs_.min_score);
    keywords.read("min_identity", cutoffs_.min_identity);
    keywords.read("min_coverage", cutoffs_.min_coverage);
    if (keywords.is_given("strand"))
      both_strands_ = keywords.choose<bool>("strand", {{"forward", false}, {"both", true}});
    if (!keywords.is_given("mode")) return;
    using enum align::Mode;
    mode_ = keywords.choose<align::Mode>(
        "mode", {{"local", local}, {"global", global}, {"semiglobal", semiglobal}, {"infix", infix}});
  }

  /// Without `given_targets`, it aligns the queries with each other.
  void run(const Pool& pool, const Sequences& given_queries, const std::optional<Sequences>& given_targets,
           const std::stop_token& stop, HitList& hits) {
    align::SampledSource queries = source_of(given_queries, "queries");
    std::optional<align::SampledSource> own_targets;
    align::SampledSource& targets = given_targets ? own_targets.emplace(source_of(*given_targets, "targets")) : queries;
    const align::Options options = choose_options(queries, targets, stop);
    const align::Aligner aligner(pool, options);
    std::size_t count = 0;
    const align::HitSink keep = [&](const align::Hit& hit) {
      check_count(++count);
      hits.add(hit, options);
    };
    if (pairs_) return aligner.align_pairs(queries, targets, keep);
    const align::Database database(aligner, targets);
    const Strings* listed = std::get_if<Strings>(&given_queries);
    const std::size_t min_queries = !given_targets ? database.size() / (top_ ? 1 : 2)
                                    : listed       ? std::get<1>(*listed).size()
                                                   : queries.sample().size();
    if (!cutoffs_.any() && hits_) check_count(min_queries * std::min(top_.value_or(SIZE_MAX), database.size()));
    if (!given_targets) return top_ ? database.search(*top_, keep) : database.align_all(keep);
    top_ ? database.search(queries, *top_, keep) : database.align_all(queries, keep);
  }

  /// The library's remarks during `run`.
  std::vector<std::string> notes;

 private:
  void read_scoring(const Keywords& keywords) {
    keywords.read("match", choice_.match);
    keywords.read("mismatch", choice_.mismatch);
    keywords.read("gap_open", choice_.gap_open);
    keywords.read("gap_extend", choice_.gap_extend);
    if (keywords.is_given("matrix"))
      choice_.matrix = keywords.get<Path>("matrix", "a name, a path or one of Biopython's matrices");
    if (keywords.is_given("matrix_text")) {
      choice_.substitution =
          align::Substitution::from_text("the given matrix", keywords.get<std::string>("matrix_text"));
    }
    if (keywords.is_given("alphabet")) {
      using enum align::Alphabet;
      choice_.alphabet =
          keywords.choose<align::Alphabet>("alphabet", {{"nucleotide", nucleotide}, {"protein", protein}});
    }
    if (keywords.is_given("preset")) {
      using enum align::Preset;
      choice_.preset = keywords.choose<align::Preset>(
          "preset", {{"blastn", blastn}, {"blastp", blastp}, {"needle", needle}, {"water", water}, {"edit", edit}});
    }
    if (keywords.is_given("translate")) {
      using enum align::Translate;
      choice_.translate =
          keywords.choose<align::Translate>("translate", {{"query", query}, {"target", target}, {"both", both}});
    }
  }

  align::Options choose_options(const align::SampledSource& queries, const align::SampledSource& targets,
                                const std::stop_token& stop) {
    choice_.on_note = [this](const std::string& note) { notes.push_back(note); };
    align::Options options = align::choose_options(choice_, mode_, queries, targets);
    if (both_strands_) options.both_strands = both_strands_;
    options.score_only = score_only_;
    options.stop = stop;
    options.cutoffs = cutoffs_;
    options.hits = hits_.value_or(align::all_hits);
    options.ties = ties_;
    options.circular = circular_;
    options.genetic_code = genetic_code_;
    return options;
  }

  static void check_count(std::size_t hits) {
    if (hits <= max_hits) return;
    throw InvalidArgument(
        fmt::format("the list would have over {} hits; use pairs=True for record i against record i, top= for each "
                    "query's best, or "
                    "fewer queries at a time",
                    max_hits));
  }

  align::ScoringChoice choice_;
  std::optional<align::Mode> mode_;
  std::optional<bool> both_strands_;
  bool score_only_;
  bool pairs_;
  bool ties_;
  bool circular_;
  int genetic_code_;
  align::Cutoffs cutoffs_;
  std::optional<std::size_t> hits_;  // empty for all
  std::optional<std::size_t> top_;
};

nb::list align_sequences(const GilFreeHandle<Pool>& pool, const Sequences& queries,
                         const std::optional<Sequences>& targets, const nb::type_object& hit_class,
                         const nb::kwargs& given) {
  AlignJob job{Keywords(given)};
  HitList hits(hit_class);
  interruptibly([&](const std::stop_token& stop) { job.run(*pool, queries, targets, stop, hits); },
                [&] { hits.convert(); });
  for (const std::string& note : job.notes) {
    if (PyErr_WarnFormat(PyExc_RuntimeWarning, 2, "%s", note.c_str()) != 0) throw nb::python_error();
  }
  return hits.convert();
}

/// Returns the (name, letters, description) tuples of a sequence file.
nb::list read_records(const Path& path) {
  const std::unique_ptr<align::SequenceSource> source = without_gil([&] { return align::read_sequences(path); });
  nb::list records;
  while (const std::optional<align::Sequence> record = without_gil([&] { return source->next(); })) {
    handle_signals();
    records.append(nb::make_tuple(as_text(record->name), record->letters, as_text(record->description)));
  }
  return records;
}

}  // namespace

void bind_align(nb::module_& module) {
  module.def("align", align_sequences, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg("options"));
  module.def("read_records", read_records);
}

}  // namespace yoke::python
