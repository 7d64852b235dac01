// Each step is cut as if its slabs were the parts of a machine with many devices. So a slab writes only its own planes
// of an array, and reads no further than the shadows reach, which gives the dependences between the slabs.

#include "grid/chain_schedule.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "grid/storage.hpp"

namespace yoke::grid::detail {
namespace {

const Split* root_of(const Split& split) {
  const Split* root = &split;
  while (root->first_axis_base) root = root->first_axis_base.get();
  return root;
}

Index planes_in(const Split& split) { return split.box.end[split.first_axis()]; }

/// Returns where a cut of the root layout's first axis falls in that of `split`.
Index cut_in(const Split& split, Index root_cut) {
  const SplitPtr& base = split.first_axis_base;
  return base ? cut_following(split.first_axis_follow, cut_in(*base, root_cut), planes_in(*base), planes_in(split))
              : root_cut;
}

/// Says whether any cut of the first layout's first axis would cut that of the second with it.
bool are_cut_together(const Split& first, const Split& second) {
  return first.alignment_group == second.alignment_group && !root_of(first)->is_aligned &&
         !root_of(second)->is_aligned && first.split_axes[first.first_axis()];
}

std::size_t bytes_in(const ArrayStorage& array) { return array.held[0].size() * array.element.element_bytes; }

class SlabGraph {
 public:
  explicit SlabGraph(std::size_t slab_bytes) : slab_bytes_(std::max<std::size_t>(slab_bytes, 1)) {}

  void add_loop(std::size_t step, const LoopOptions& loop, const LoopProgram& program) {
    std::size_t bytes = 0;
    for (const ArgumentUse& use : program.uses) bytes = std::max(bytes, use.array ? bytes_in(*use.array) : 0);
    const std::size_t first = slabs_.size();
    const std::vector<Index> cuts = add_slabs(step, *loop.split, bytes);
    std::vector<Use> uses;
    for (const ArgumentUse& use : program.uses) {
      if (!use.array) continue;
      const ArrayStorage& array = *use.array;
      uses.push_back({&array, false,
                      accesses(first, *loop.split, cuts, array,
                               use.is_pointwise ? 0 : array.shadows.width[array.split->first_axis()])});
      for (const Access& access : uses.back().accesses)
        slabs_[access.slab].touched.push_back({&array, access.begin, access.end});
      if (use.writes) uses.push_back({&array, true, accesses(first, *loop.split, cuts, array, 0)});
    }
    record(std::move(uses));
  }

  void add_renewal(std::size_t step, const ArrayStorage& array) {
    const std::size_t first = slabs_.size();
    const Split& split = *array.split;
    const std::vector<Index> cuts = add_slabs(step, split, bytes_in(array));
    std::vector<Use> uses{{&array, true, accesses(first, split, cuts, array, 0)}};
    if (const std::size_t axis = split.first_axis(); array.shadows.periodic[axis]) {
      // The first and the last slab also fill the shadows beyond the ends, each from the other end.
      const Index width = array.shadows.width[axis];
      slabs_[first].begin -= width;
      slabs_.back().end += width;
      uses.push_back({&array, false, {{planes_in(split) - width, planes_in(split), first}}});
      uses.push_back({&array, false, {{0, width, slabs_.size() - 1}}});
    }
    record(std::move(uses));
  }

  /// Starts from the last step, and puts each slab directly after those of its prerequisites that have not yet run.
  std::vector<Slab> in_order() const {
    std::vector<std::size_t> wanted(slabs_.size());
    std::iota(wanted.rbegin(), wanted.rend(), 0);
    std::ranges::stable_sort(wanted, {}, [this](std::size_t slab) { return slabs_[slab].step; });
    std::vector<std::size_t> visited_prerequisites(slabs_.size());
    std::vector<bool> is_placed(slabs_.size());
    std::vector<Slab> order;
    while (!wanted.empty()) {
      const std::size_t slab = wanted.back();
      if (std::size_t& next = visited_prerequisites[slab]; next < prerequisites_[slab].size()) {
        wanted.push_back(prerequisites_[slab][next++]);
        continue;
      }
      wanted.pop_back();
      if (!is_placed[slab] && slabs_[slab].begin < slabs_[slab].end) order.push_back(slabs_[slab]);
      is_placed[slab] = true;
    }
    return order;
  }

 private:
  /// The planes of an array that one slab touches.
  struct Access {
    Index begin;
    Index end;
    std::size_t slab;
  };
  /// The accesses of one step to one array, by ascending planes. Those that write cover the whole array.
  struct Use {
    const ArrayStorage* array;
    bool writes;
    std::vector<Access> accesses;
  };
  struct History {
    std::vector<Access> last_write;
    std::vector<std::vector<Access>> later_reads;
  };

  /// Adds the slabs of one step, and returns their cuts in the root layout.
  std::vector<Index> add_slabs(std::size_t step, const Split& split, std::size_t bytes) {
    const Index planes = planes_in(*root_of(split));
    const Index most = are_cut_together(split, split) ? std::max<Index>(std::min(planes, planes_in(split)), 1) : 1;
    const Index wanted = std::clamp<Index>(static_cast<Index>(bytes / slab_bytes_), 1, most);
    const Index thickness = std::max<Index>((planes + wanted / 2) / wanted, 1);
    std::vector<Index> cuts{0};
    do {
      const Index begin = cuts.back();
      cuts.push_back(std::min(begin + thickness, planes));
      slabs_.push_back({step, cut_in(split, begin), cut_in(split, cuts.back())});
    } while (cuts.back() < planes);
    prerequisites_.resize(slabs_.size());
    return cuts;
  }

  static std::vector<Access> accesses(std::size_t first_slab, const Split& split, const std::vector<Index>& cuts,
                                      const ArrayStorage& array, Index reach) {
    std::vector<Access> all;
    const bool is_cut = are_cut_together(split, *array.split);
    for (std::size_t slab = 0; slab + 1 < cuts.size(); ++slab) {
      all.push_back({is_cut && slab > 0 ? cut_in(*array.split, cuts[slab]) - reach : INT64_MIN,
                     is_cut && slab + 2 < cuts.size() ? cut_in(*array.split, cuts[slab + 1]) + reach : INT64_MAX,
                     first_slab + slab});
    }
    return all;
  }

  void order_after(const std::vector<Access>& earlier, const std::vector<Access>& later) {
    for (const Access& access : later) {
      auto other = std::ranges::upper_bound(earlier, access.begin, {}, &Access::end);
      for (; other != earlier.end() && other->begin < access.end; ++other)
        prerequisites_[access.slab].push_back(other->slab);
    }
  }

  void record(std::vector<Use> uses) {
    for (const Use& use : uses) {
      const History& history = histories_[use.array];
      order_after(history.last_write, use.accesses);
      if (!use.writes) continue;
      for (const std::vector<Access>& reads : history.later_reads) order_after(reads, use.accesses);
    }
    for (Use& use : uses) {
      if (use.writes) histories_[use.array] = {std::move(use.accesses), {}};
    }
    for (Use& use : uses) {
      if (!use.writes) histories_[use.array].later_reads.push_back(std::move(use.accesses));
    }
  }

  std::size_t slab_bytes_;
  std::vector<Slab> slabs_;
  std::vector<std::vector<std::size_t>> prerequisites_;
  std::map<const ArrayStorage*, History> histories_;
};

}  // namespace

std::vector<Slab> schedule_slabs(std::span<const ChainStep> steps, std::size_t slab_bytes) {
  SlabGraph graph(slab_bytes);
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const ChainStep& step = steps[index];
    step.renewed ? graph.add_renewal(index, *step.renewed) : graph.add_loop(index, step.loop, step.program);
  }
  return graph.in_order();
}

}  // namespace yoke::grid::detail
