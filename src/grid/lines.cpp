// Implements `Lines`. Lines that lie within one part do both sweeps in one task. Lines that the layout cuts are
// pipelined in stages of a few planes: each stage moves forward through the parts and then back, and the next stages
// follow it.

#include <fmt/format.h>

#include <algorithm>

#include "grid/line_work.hpp"
#include "grid/serial_check.hpp"
#include "grid/storage.hpp"
#include "grid/validation.hpp"

namespace yoke::grid::detail {

/// The state of a `Lines` object: its pipeline, and the memory for its kept values.
struct LineSet {
  /// The kept values of one stage in progress, and the transfers that pass them between parts in each sweep. They are
  /// indexed by plane, batch, point and value.
  struct StageBuffer {
    std::shared_ptr<ArrayStorage> kept;
    Transfer forward;
    Transfer backward;
  };

  LinesOptions options;
  /// The parts that the lines pass through, in order. It is empty if the layout does not cut the lines.
  std::vector<std::size_t> chain;
  Index stage_planes = 0;
  std::vector<StageBuffer> buffers;
  /// The kept values of uncut lines on GPUs. A GPU sweeps all its lines at once, so it needs those of every point.
  std::shared_ptr<ArrayStorage> kept_on_gpus;
};

namespace {

Box4 lines_of(const LinesOptions& lines, std::size_t part) { return lines.split->subdomains[part].owned & lines.box; }

/// Returns the box that stores the kept values of `planes` planes, including the zeros beyond the ends of the lines.
Box4 kept_box(const LinesOptions& lines, const LineBundle& bundle, Index planes) {
  return {{0, 0, bundle.points.begin[0] - lines.depth, 0},
          {planes, bundle.batches(), bundle.points.end[0] + lines.depth, lines.values * line_batch}};
}

/// Allocates kept values. Their `Split` only names the machine, because `kept_moves` lists their transfers explicitly.
std::shared_ptr<ArrayStorage> allocate_kept(const LinesOptions& lines, std::vector<Box4> held) {
  return allocate_boxes(std::make_shared<const Split>(Split{lines.split->machine, max_axes}),
                        {.element_bytes = static_cast<std::uint32_t>(lines.value_bytes)}, {}, std::move(held));
}

void prepare_whole_lines(LineSet& set) {
  const LinesOptions& lines = set.options;
  const GridContext& context = lines.split->context();
  std::vector<Box4> held(lines.split->subdomains.size());
  for (std::size_t part = context.first_part(); part < context.first_part() + context.devices.size(); ++part) {
    if (kind_of(context.device_of(part)) == DeviceKind::cpu || lines_of(lines, part).empty()) continue;
    const LineBundle bundle(lines, lines_of(lines, part));
    held[part] = kept_box(lines, bundle, bundle.planes.size());
  }
  set.kept_on_gpus = allocate_kept(lines, std::move(held));
}

/// Lists the moves that bring each part's kept values to the parts that read them next in a sweep of this order.
std::vector<Move> kept_moves(const LineSet& set, const ArrayStorage& kept, Order order) {
  const LinesOptions& lines = set.options;
  const GridContext& context = lines.split->context();
  std::vector<Move> moves;
  for (std::size_t to = 0; to < set.chain.size(); ++to) {
    for (std::size_t from = 0; from < set.chain.size(); ++from) {
      if ((order == Order::up ? from >= to : from <= to) ||
          (!context.is_local(set.chain[from]) && !context.is_local(set.chain[to])))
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
  const LineBundle all(lines, lines.box);
  const auto is_replica = [](const Subdomain& subdomain) { return !subdomain.primary && !subdomain.owned.empty(); };
  if (cuts(*lines.split, lines.box, all.plane_axis) || cuts(*lines.split, lines.box, all.lane_axis) ||
      std::ranges::any_of(lines.split->subdomains, is_replica)) {
    throw InvalidArgument("a layout that cuts lines must cut no other axis, and replicate nothing");
  }
  for (std::size_t part = 0; part < lines.split->subdomains.size(); ++part) {
    if (!lines_of(lines, part).empty()) set.chain.push_back(part);
  }
  // More stages make filling the pipeline cheaper, but each stage should take longer than a message. A GPU gets fewer
  // and larger stages, because it needs many lines at once.
  const GridContext& context = lines.split->context();
  const auto is_gpu = [](const Device& device) { return kind_of(device) != DeviceKind::cpu; };
  const bool has_gpu =
      std::ranges::max(lines.split->machine.gather(std::vector{std::ranges::count_if(context.devices, is_gpu)})) > 0;
  constexpr Index min_stage_points = 2048;
  const auto parts = static_cast<Index>(set.chain.size());
  const Index stages = std::clamp<Index>(
      std::min((has_gpu ? 2 : 16) * parts, lines.box.size() / parts / min_stage_points), 1, all.planes.size());
  set.stage_planes = (all.planes.size() + stages - 1) / stages;

  std::vector<Box4> held(lines.split->subdomains.size());
  for (const std::size_t part : set.chain)
    held[part] = kept_box(lines, LineBundle(lines, lines_of(lines, part)), set.stage_planes);
  for (Index buffer = 0; buffer < std::min(2 * parts - 1, stages); ++buffer) {
    const std::shared_ptr<ArrayStorage> kept = allocate_kept(lines, held);
    set.buffers.push_back({kept, Transfer(*kept, *kept, kept_moves(set, *kept, Order::up)),
                           Transfer(*kept, *kept, kept_moves(set, *kept, Order::down))});
  }
}

/// One call of `Lines::run`.
class LineRun {
 public:
  LineRun(LineSet& set, const LoopProgram& forward, const LoopProgram& backward)
      : set_(set),
        lines_(set.options),
        context_(lines_.split->context()),
        loop_{lines_.split, lines_.box},
        forward_(forward),
        backward_(backward) {}

  void run() const {
    validate(loop_, forward_);
    if (lines_.box.empty()) return;
    std::optional<SerialCheck> serial_check;
    if (context_.checks_every_loop) {
      serial_check.emplace(loop_, forward_.uses,
                           [this](std::span<ArrayDescriptor> descriptors, const SerialCheck::MoveTo& move_to) {
                             run_serially(descriptors, move_to);
                           });
    }
    set_.chain.empty() ? run_whole() : run_in_stages();
    if (serial_check) serial_check->compare();
  }

 private:
  void start(std::size_t part, const Box4& box, const std::shared_ptr<ArrayStorage>& kept, const LoopProgram* forward,
             const LoopProgram* backward) const {
    std::vector<ArgumentUse> uses = forward_.uses;
    uses[0] = {kept, true};
    const Device& device = device_to_run(loop_, forward_.handlers.gpu ? backward_.handlers : forward_.handlers, part);
    start_on(device, context_, part, uses,
             std::make_shared<LineWork>(lines_, LineBundle(lines_, box), forward, backward, !kept->held[part].empty()));
  }

  void run_whole() const {
    for (std::size_t part = context_.first_part(); part < context_.first_part() + context_.devices.size(); ++part) {
      if (!lines_of(lines_, part).empty())
        start(part, lines_of(lines_, part), set_.kept_on_gpus, &forward_, &backward_);
    }
  }

  /// At each tick, every stage in progress advances by one part. A stage needs only what earlier ticks have sent, so
  /// the ranks cannot deadlock.
  void run_in_stages() const {
    const LineBundle all(lines_, lines_.box);
    const Index stages = (all.planes.size() + set_.stage_planes - 1) / set_.stage_planes;
    const Index last_link = std::ssize(set_.chain) - 1;
    for (Index tick = 0; tick < stages + 2 * last_link; ++tick) {
      if (tick < stages) {
        for (Transfer* transfer : {&buffer_of(tick).forward, &buffer_of(tick).backward}) {
          transfer->wait_until_sent();
          transfer->post_receives();
        }
      }
      for (Index stage = std::min(tick, stages - 1); stage >= std::max<Index>(tick - 2 * last_link, 0); --stage) {
        const Index age = tick - stage;
        const std::size_t part = set_.chain[last_link - std::abs(age - last_link)];
        const Index first = all.planes.begin[0] + stage * set_.stage_planes;
        const Box4 box = lines_of(lines_, part) & lines_.box.with(all.plane_axis, first, first + set_.stage_planes);
        if (context_.is_local(part)) run_stage(buffer_of(stage), part, box, age <= last_link, age >= last_link);
      }
    }
    for (LineSet::StageBuffer& buffer : set_.buffers) {
      buffer.forward.wait_until_sent();
      buffer.backward.wait_until_sent();
    }
  }

  LineSet::StageBuffer& buffer_of(Index stage) const { return set_.buffers[stage % set_.buffers.size()]; }

  void run_stage(LineSet::StageBuffer& buffer, std::size_t part, const Box4& box, bool goes_forward,
                 bool goes_back) const {
    (goes_forward ? buffer.forward : buffer.backward).deliver_to(part);
    start(part, box, buffer.kept, goes_forward ? &forward_ : nullptr, goes_back ? &backward_ : nullptr);
    (goes_back ? buffer.backward : buffer.forward).send_from(part);
  }

  void run_serially(std::span<ArrayDescriptor> descriptors, const SerialCheck::MoveTo& move_to) const {
    const LineBundle all(lines_, lines_.box);
    const LineWork work(lines_, all, nullptr, nullptr, false);
    std::vector<std::byte> scratch(work.scratch_bytes());
    descriptors[0] = work.descriptor_in_scratch(scratch);
    const Index length = all.points.size();
    // The lines run in reverse order, so that a dependence between them changes the result.
    for (Index line = all.planes.size() * all.lanes.size(); line-- > 0;) {
      const Index lane = line % all.lanes.size();
      for (Index step = 0; step < 2 * length; ++step) {
        const Point4 at{all.planes.begin[0] + line / all.lanes.size(), lane / line_batch,
                        all.points.begin[0] + std::min(step, 2 * length - 1 - step),
                        all.lanes.begin[0] + lane % line_batch};
        const Box4 one{at, {at[0] + 1, at[1] + 1, at[2] + 1, at[3] + 1}};
        const LoopProgram& program = step < length ? forward_ : backward_;
        move_to(all.point_of(at));
        program.handlers.point_by_point(program.body.get(), {one, {}, one}, descriptors.data(), nullptr);
      }
    }
  }

  LineSet& set_;
  const LinesOptions& lines_;
  GridContext& context_;
  LoopOptions loop_;
  const LoopProgram& forward_;
  const LoopProgram& backward_;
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

void run(LineSet& lines, const LoopProgram& forward, const LoopProgram& backward) {
  LineRun(lines, forward, backward).run();
}

}  // namespace yoke::grid::detail
