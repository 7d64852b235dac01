// The native part of `yoke.align`.

#include "yoke/align/align.hpp"

#include "gil.hpp"
#include "hit_list.hpp"
#include "values.hpp"

namespace yoke::python {
namespace {

/// Limits the memory of the returned list, in which a hit takes about 300 bytes.
constexpr std::size_t max_hits = 20'000'000;

/// The names (empty if the sequences have none) and letters of sequences. Both point into the caller's Python strings.
using Strings = std::pair<std::vector<std::string_view>, std::vector<std::string_view>>;
using Sequences = std::variant<Strings, Path>;

/// Reads sequences from Python strings. Unnamed sequences are numbered from 1.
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

/// Returns true if over a tenth of the sampled letters are ones that are rare in nucleotide sequences.
bool may_be_peptides(const align::SampledSource& source) {
  std::size_t all = 0;
  std::size_t rare = 0;
  for (const align::Sequence& sequence : source.sample()) {
    all += sequence.letters.size();
    for (const char letter : sequence.letters)
      rare += std::string_view("ACGTUNXacgtunx").find(letter) == std::string_view::npos ? 1 : 0;
  }
  return 10 * rare > all;
}

/// One call of `yoke.align`. The constructor reads the options and needs the GIL; `run` does not.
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
    if (keywords.is_given("matrix")) choice_.matrix = keywords.get<Path>("matrix", "a name or a path");
    if (!keywords.is_given("alphabet")) return;
    choice_.alphabet = keywords.choose<align::Alphabet>(
        "alphabet", {{"nucleotide", align::Alphabet::nucleotide}, {"protein", align::Alphabet::protein}});
  }

  void run(const Pool& pool, const Sequences& given_queries, const Sequences& given_targets,
           const std::stop_token& stop, HitList& hits) {
    align::SampledSource queries = source_of(given_queries, "queries");
    align::SampledSource targets = source_of(given_targets, "targets");
    const align::Scoring scoring = choose_scoring(choice_, queries, targets);
    alphabet_is_doubtful = !choice_.alphabet && !choice_.matrix &&
                           scoring.substitution.alphabet() == align::Alphabet::nucleotide &&
                           (may_be_peptides(queries) || may_be_peptides(targets));
    const align::Aligner aligner(
        pool,
        {.scoring = scoring, .mode = mode_, .both_strands = both_strands_, .score_only = score_only_, .stop = stop});
    std::size_t count = 0;
    const align::HitSink keep = [&](const align::Hit& hit) {
      check_count(++count);
      hits.add(hit);
    };
    if (pairs_) return aligner.align_pairs(queries, targets, keep);
    const align::Database database(aligner, targets);
    const Strings* listed = std::get_if<Strings>(&given_queries);
    const std::size_t min_queries = listed ? listed->second.size() : queries.sample().size();
    check_count(min_queries * std::min(top_.value_or(SIZE_MAX), database.size()));
    top_ ? database.search(queries, *top_, keep) : database.align_all(queries, keep);
  }

  /// Set by `run` if it detected nucleotides in sequences that might be peptides.
  bool alphabet_is_doubtful = false;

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

nb::list align_sequences(const GilFreeHandle<Pool>& pool, const Sequences& queries, const Sequences& targets,
                         const nb::type_object& hit_class, const nb::kwargs& given) {
  AlignJob job{Keywords(given)};
  HitList hits(hit_class);
  interruptibly([&](const std::stop_token& stop) { job.run(*pool, queries, targets, stop, hits); },
                [&] { hits.convert(); });
  constexpr const char* warning =
      "the sequences were taken for nucleotides, whose N matches nothing, but may be peptides; set alphabet=";
  if (job.alphabet_is_doubtful && PyErr_WarnEx(PyExc_RuntimeWarning, warning, 2) != 0) throw nb::python_error();
  return hits.convert();
}

/// Returns the (name, letters) tuples of a sequence file.
nb::list read_records(const Path& path) {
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
  module.def("read_records", read_records);
}

}  // namespace yoke::python
