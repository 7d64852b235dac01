// The native part of `yoke.score_trees`.

#include "gil.hpp"
#include "values.hpp"
#include "yoke/phylo/scorer.hpp"

namespace yoke::python {
namespace {

using NamesAndRows = std::pair<std::vector<std::string>, std::vector<std::string>>;
/// (true, the path of a tree file) or (false, the Newick text of one tree).
using TreeItem = std::pair<bool, Path>;

/// Yields the trees of a list of files and Newick strings, in order.
class ListedTrees final : public phylo::TreeSource {
 public:
  explicit ListedTrees(const std::vector<TreeItem>& items) : items_(items) {}

  std::optional<phylo::Tree> next() override {
    for (;;) {
      if (std::optional<phylo::Tree> tree = file_ ? file_->next() : std::nullopt) return tree;
      file_.reset();
      if (taken_ == items_.size()) return std::nullopt;
      const auto& [is_path, text] = items_[taken_++];
      if (!is_path) return parsed(text.native());
      file_ = phylo::read_trees(text);
    }
  }

 private:
  phylo::Tree parsed(std::string_view newick) const {
    const std::string origin = fmt::format("tree {}", taken_);
    try {
      phylo::Tree tree = phylo::parse_newick(newick);
      tree.origin = origin;
      return tree;
    } catch (const BadInput& error) {
      throw BadInput(fmt::format("{}: {}", origin, error.what()));
    }
  }

  const std::vector<TreeItem>& items_;
  std::size_t taken_ = 0;
  std::unique_ptr<phylo::TreeSource> file_;
};

phylo::Alignment alignment_of(const std::variant<NamesAndRows, Path>& given) {
  if (const Path* path = std::get_if<Path>(&given)) return phylo::read_alignment(*path);
  const auto& [names, rows] = std::get<NamesAndRows>(given);
  return {"the alignment", names, rows};
}

phylo::Options scorer_options(const Keywords& keywords) {
  using phylo::Optimize;
  phylo::Options options{.precision = keywords.precision(), .site_likelihoods = keywords.get<bool>("site_likelihoods")};
  keywords.read("model", options.model);
  keywords.read("test", options.test);
  keywords.read("replicates", options.replicates);
  keywords.read("seed", options.seed);
  if (keywords.is_given("partitions")) options.partitions = keywords.get<Path>("partitions", "a path");
  if (keywords.is_given("optimize")) {
    options.optimize =
        keywords.choose<Optimize>("optimize", {{"branches", Optimize::branches}, {"all", Optimize::all}});
  }
  return options;
}

nb::list score_trees(const GilFreeHandle<Pool>& pool, const std::variant<NamesAndRows, Path>& alignment,
                     const std::vector<TreeItem>& items, const nb::kwargs& given) {
  phylo::Options options = scorer_options(Keywords(given));
  std::vector<std::string> notes;
  std::vector<std::string> newicks;
  std::vector<phylo::TreeTest> tests;
  auto scores = interruptibly([&](const std::stop_token& stop) {
    options.stop = stop;
    ListedTrees trees(items);
    std::vector<phylo::Score> without_nodes;
    const phylo::Alignment read = alignment_of(alignment);
    const phylo::Scorer scorer(*pool, read, options);
    notes = read.notes;
    notes.insert(notes.end(), scorer.notes().begin(), scorer.notes().end());
    bool has_noted_time = false;
    scorer.score(trees, [&](phylo::Score score) {
      if (score.tree.is_in_time && !std::exchange(has_noted_time, true)) {
        notes.push_back(score.tree.origin +
                        ": the lengths are times, and the tree has no clock rates; they count as "
                        "substitutions unless you multiply them by the rate, or pass optimize='branches'");
      }
      newicks.push_back(to_newick(score.tree));
      score.tree.nodes = std::vector<phylo::Tree::Node>();
      without_nodes.push_back(std::move(score));
    });
    if (options.test) tests = scorer.test(without_nodes);
    return without_nodes;
  });
  for (const std::string& note : notes)
    nb::module_::import_("warnings").attr("warn")(as_text(note), nb::handle(PyExc_RuntimeWarning), 2);
  nb::list rows;
  for (std::size_t tree = 0; tree < scores.size(); ++tree) {
    phylo::Score& score = scores[tree];
    nb::tuple row =
        nb::make_tuple(as_text(score.tree.name.empty() ? std::to_string(tree + 1) : score.tree.name),
                       score.log_likelihood, as_text(score.model), as_text(newicks[tree]),
                       options.site_likelihoods ? as_array<double>(std::move(score.site_log_likelihoods)) : nb::none());
    const phylo::TreeTest* test = options.test ? &tests[tree] : nullptr;
    rows.append(
        nb::make_tuple(row, test ? nb::make_tuple(test->delta_lnl, test->bp_rell, test->p_kh, test->p_sh, test->p_au)
                                 : nb::make_tuple()));
  }
  return rows;
}

}  // namespace

void bind_phylo(nb::module_& module) { module.def("score_trees", score_trees); }

}  // namespace yoke::python
