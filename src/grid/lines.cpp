// Lines that lie within a part go both ways in one task. Those that are cut go in stages of a few sheets: a stage moves
// forward through the parts and then back, while the stages after it follow.

#include <fmt/format.h>

#include <algorithm>

#include "grid/check.hpp"
#include "grid/line_work.hpp"
#include "grid/storage.hpp"
#include "grid/validation.hpp"

namespace yoke::grid::detail {

struct LineSet {
  /// What one stage keeps, by sheet, batch, point and value.
  struct Slot {
    std::shared_ptr<Storage> kept;
    Transfer forward;
    Transfer backward;
  };

  LinesOptions options;
  /// The parts that cut lines pass through, in their order. Empty if none is cut.
  std::vector<std::size_t> chain;
  Index stage_sheets = 0;
  std::vector<Slot> slots;
  /// For whole lines on GPUs, which do all of them at once.
  std::shared_ptr<Storage> kept_on_gpus;
};

namespace {

Box4 lines_of(const LinesOptions& lines, std::size_t part) { return lines.split->portions[part].owned & lines.box; }

/// Of so many sheets, and with the rows of zeros beyond the ends.
Box4 kept_box(const LinesOptions& lines, const Bundle& bundle, Index sheets) {
  return {{0, 0, bundle.points.begin[0] - lines.depth, 0},
          {sheets, bundle.batches(), bundle.points.end[0] + lines.depth, lines.values * line_batch}};
}

/// Its layout says nothing but the machine, since its moves are listed here.
std::shared_ptr<Storage> allocate_kept(const LinesOptions& lines, std::vector<Box4> held) {
  return allocate_boxes(std::make_shared<const Split>(Split{lines.split->machine, max_axes}),
                        {.element_bytes = static_cast<std::uint32_t>(lines.value_bytes)}, {}, std::move(held));
}

void prepare_whole_lines(LineSet& set) {
  const LinesOptions& lines = set.options;
  const Site& site = lines.split->site();
  std::vector<Box4> held(lines.split->portions.size());
  for (std::size_t part = site.first_part(); part < site.first_part() + site.devices.size(); ++part) {
    if (kind_of(site.device_of(part)) == DeviceKind::cpu || lines_of(lines, part).empty()) continue;
    const Bundle bundle(lines, lines_of(lines, part));
    held[part] = kept_box(lines, bundle, bundle.sheets.size());
  }
  set.kept_on_gpus = allocate_kept(lines, std::move(held));
}

/// The kept rows of each part that later ones, or earlier ones, read.
std::vector<Move> kept_moves(const LineSet& set, const Storage& kept, Order order) {
  const LinesOptions& lines = set.options;
  const Site& site = lines.split->site();
  std::vector<Move> moves;
  for (std::size_t to = 0; to < set.chain.size(); ++to) {
    for (std::size_t from = 0; from < set.chain.size(); ++from) {
      if ((order == Order::up ? from >= to : from <= to) ||
          (!site.is_local(set.chain[from]) && !site.is_local(set.chain[to])))
        continue;
      const Box4 own = lines_of(lines, set.chain[from]);
      const Box4 rows =
          kept.held[set.chain[from]].with(2, own.begin[lines.axis], own.end[lines.axis]) & kept.held[set.chain[to]];
      const Box4 box = order == Order::up ? rows : rows.with(3, 0, lines.returned * line_batch);
      if (!box.empty()) moves.push_back({set.chain[from], set.chain[to], box, box});
    }
  }
  return moves;
}

void prepare_cut_lines(LineSet& set) {
  const LinesOptions& lines = set.options;
  const Bundle all(lines, lines.box);
  const auto is_replica = [](const Portion& portion) { return !portion.primary && !portion.owned.empty(); };
  if (cuts(*lines.split, lines.box, all.sheet_axis) || cuts(*lines.split, lines.box, all.lane_axis) ||
      std::ranges::any_of(lines.split->portions, is_replica)) {
    throw InvalidArgument("a layout that cuts lines must cut no other axis, and replicate nothing");
  }
  for (std::size_t part = 0; part < lines.split->portions.size(); ++part) {
    if (!lines_of(lines, part).empty()) set.chain.push_back(part);
  }
  // Filling the pipeline takes a stage for each part, but a stage should outlast a message. A GPU needs many lines at
  // once.
  const Site& site = lines.split->site();
  const auto is_gpu = [](const Device& device) { return kind_of(device) != DeviceKind::cpu; };
  const bool has_gpu =
      std::ranges::max(lines.split->machine.gather(std::vector{std::ranges::count_if(site.devices, is_gpu)})) > 0;
  constexpr Index least_points = 2048;
  const auto parts = static_cast<Index>(set.chain.size());
  const Index stages = std::clamp<Index>(std::min((has_gpu ? 2 : 16) * parts, lines.box.size() / parts / least_points),
                                         1, all.sheets.size());
  set.stage_sheets = (all.sheets.size() + stages - 1) / stages;

  std::vector<Box4> held(lines.split->portions.size());
  for (const std::size_t part : set.chain)
    held[part] = kept_box(lines, Bundle(lines, lines_of(lines, part)), set.stage_sheets);
  for (Index slot = 0; slot < std::min(2 * parts - 1, stages); ++slot) {
    const std::shared_ptr<Storage> kept = allocate_kept(lines, held);
    set.slots.push_back({kept, Transfer(*kept, *kept, kept_moves(set, *kept, Order::up)),
                         Transfer(*kept, *kept, kept_moves(set, *kept, Order::down))});
  }
}

class LineRun {
 public:
  LineRun(LineSet& set, const Program& forward, const Program& backward)
      : set_(set),
        lines_(set.options),
        site_(lines_.split->site()),
        loop_{lines_.split, lines_.box},
        forward_(forward),
        backward_(backward) {}

  void run() const {
    validate(loop_, forward_);
    if (lines_.box.empty()) return;
    std::optional<Rehearsal> rehearsal;
    if (site_.checks_every_loop) {
      rehearsal.emplace(loop_, forward_.uses, [this](std::span<Frame> frames, const Rehearsal::MoveTo& move_to) {
        rehearse(frames, move_to);
      });
    }
    set_.chain.empty() ? run_whole() : run_in_stages();
    if (rehearsal) rehearsal->compare();
  }

 private:
  void start(std::size_t part, const Box4& box, const std::shared_ptr<Storage>& kept, const Program* forward,
             const Program* backward) const {
    std::vector<Use> uses = forward_.uses;
    uses[0] = {kept, true};
    const Device& device = device_to_run(loop_, forward_.handlers.gpu ? backward_.handlers : forward_.handlers, part);
    start_on(device, site_, part, uses,
             std::make_shared<LineWork>(lines_, Bundle(lines_, box), forward, backward, !kept->held[part].empty()));
  }

  void run_whole() const {
    for (std::size_t part = site_.first_part(); part < site_.first_part() + site_.devices.size(); ++part) {
      if (!lines_of(lines_, part).empty())
        start(part, lines_of(lines_, part), set_.kept_on_gpus, &forward_, &backward_);
    }
  }

  /// At each beat, every stage under way moves on by one part. It needs only what earlier beats have sent, so no ranks
  /// can wait for each other.
  void run_in_stages() const {
    const Bundle all(lines_, lines_.box);
    const Index stages = (all.sheets.size() + set_.stage_sheets - 1) / set_.stage_sheets;
    const Index turn = std::ssize(set_.chain) - 1;
    for (Index beat = 0; beat < stages + 2 * turn; ++beat) {
      if (beat < stages) {
        for (Transfer* transfer : {&slot_of(beat).forward, &slot_of(beat).backward}) {
          transfer->wait_until_sent();
          transfer->expect();
        }
      }
      for (Index stage = std::min(beat, stages - 1); stage >= std::max<Index>(beat - 2 * turn, 0); --stage) {
        const Index age = beat - stage;
        const std::size_t part = set_.chain[turn - std::abs(age - turn)];
        const Index first = all.sheets.begin[0] + stage * set_.stage_sheets;
        const Box4 box = lines_of(lines_, part) & lines_.box.with(all.sheet_axis, first, first + set_.stage_sheets);
        if (site_.is_local(part)) run_stage(slot_of(stage), part, box, age <= turn, age >= turn);
      }
    }
    for (LineSet::Slot& slot : set_.slots) {
      slot.forward.wait_until_sent();
      slot.backward.wait_until_sent();
    }
  }

  LineSet::Slot& slot_of(Index stage) const { return set_.slots[stage % set_.slots.size()]; }

  void run_stage(LineSet::Slot& slot, std::size_t part, const Box4& box, bool goes_forward, bool goes_back) const {
    (goes_forward ? slot.forward : slot.backward).deliver_to(part);
    start(part, box, slot.kept, goes_forward ? &forward_ : nullptr, goes_back ? &backward_ : nullptr);
    (goes_back ? slot.backward : slot.forward).send_from(part);
  }

  void rehearse(std::span<Frame> frames, const Rehearsal::MoveTo& move_to) const {
    const Bundle all(lines_, lines_.box);
    const LineWork work(lines_, all, nullptr, nullptr, false);
    std::vector<std::byte> scratch(work.scratch_bytes());
    frames[0] = work.frame_in_scratch(scratch);
    const Index length = all.points.size();
    // Backwards, so that a dependence between lines shows.
    for (Index line = all.sheets.size() * all.lanes.size(); line-- > 0;) {
      const Index lane = line % all.lanes.size();
      for (Index step = 0; step < 2 * length; ++step) {
        const Point4 at{all.sheets.begin[0] + line / all.lanes.size(), lane / line_batch,
                        all.points.begin[0] + std::min(step, 2 * length - 1 - step),
                        all.lanes.begin[0] + lane % line_batch};
        const Box4 one{at, {at[0] + 1, at[1] + 1, at[2] + 1, at[3] + 1}};
        const Program& program = step < length ? forward_ : backward_;
        move_to(all.point_of(at));
        program.handlers.point_by_point(program.body.get(), {one, {}, one}, frames.data(), nullptr);
      }
    }
  }

  LineSet& set_;
  const LinesOptions& lines_;
  Site& site_;
  LoopOptions loop_;
  const Program& forward_;
  const Program& backward_;
};

}  // namespace

std::shared_ptr<LineSet> prepare_lines(const LinesOptions& options) {
  options.split->check_within(options.box, "the lines' box");
  constexpr Index max_depth = 1024;
  if (options.depth < 0 || options.depth > max_depth || options.returned < 0 || options.returned > options.values) {
    throw InvalidArgument(fmt::format("lines have a depth of {} and return {} values; the limits are {} and {}",
                                      options.depth, options.returned, max_depth, options.values));
  }
  const auto set = std::make_shared<LineSet>(LineSet{options});
  cuts(*options.split, options.box, options.axis) ? prepare_cut_lines(*set) : prepare_whole_lines(*set);
  return set;
}

void run(LineSet& lines, const Program& forward, const Program& backward) { LineRun(lines, forward, backward).run(); }

}  // namespace yoke::grid::detail
