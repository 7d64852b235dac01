#include "grid/part_task.hpp"

#include <fmt/format.h>

#include <chrono>

#include "grid/storage.hpp"
#include "grid/team_loop.hpp"

namespace yoke::grid::detail {
namespace {

using yoke::detail::Operand;
using yoke::detail::Role;

class LoopWork final : public PartWork {
 public:
  LoopWork(const LoopOptions& loop, const Program& program, const Box4& box, const Device& device)
      : program_{program.handlers, program.body},
        piece_{box, loop.orders, loop.box, loop.band},
        first_axis_(loop.split->first_axis()) {
    if (kind_of(device) != DeviceKind::cpu) return;
    if (!loop.collapse) trials_ = loop.split->site().collapses.of(program.handlers, piece_, loop.split->axes, device);
    collapse_ = loop.collapse ? *loop.collapse : trials_->choose();
  }

  Plan plan(DeviceKind kind) const override {
    const std::size_t record_bytes = program_.handlers.record_bytes;
    const auto work = static_cast<double>(piece_.box.size());
    if (kind == DeviceKind::cuda) return {.work = work, .result_size = record_bytes * max_reducing_blocks};
    return {.work = work,
            .max_threads = collapse_ == 0 ? 1 : any_threads,
            .scratch_bytes_per_thread = record_bytes,
            .result_size = record_bytes};
  }

  void run(Team& team, const Frames& frames, Operand& records) const override {
    const auto start = std::chrono::steady_clock::now();
    TeamLoop{program_, piece_, frames}.run(team, first_axis_ + collapse_, records.size > 0 ? records.data : nullptr);
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    if (trials_) trials_->report(collapse_, time.count(), piece_.box.size());
  }

  void run(cuda::Context& context, const Frames& frames, Operand& records) const override {
    const Handlers& handlers = program_.handlers;
    records.size =
        handlers.record_bytes * handlers.gpu(context, program_.body.get(), piece_, frames.data(), records.data);
  }

 private:
  Program program_;
  Piece piece_;
  std::size_t first_axis_;
  unsigned collapse_ = 0;
  std::shared_ptr<CollapseTrials> trials_;
};

/// A task has an operand for each argument that its part holds, and then one for the records.
struct BoundWork {
  template <class Runner>
  void run(Runner& runner, std::span<Operand> operands) const {
    PartWork::Frames bound = frames;
    for (std::size_t index = 0; index < arguments.size(); ++index) bound[arguments[index]].data = operands[index].data;
    work->run(runner, bound, operands.back());
  }

  std::shared_ptr<const PartWork> work;
  PartWork::Frames frames{};
  std::vector<std::size_t> arguments;  ///< By operand.
};

/// The parts' buffers on the device that runs a loop: their own, or copies.
class Lodging {
 public:
  Lodging(const Device& home, const Device& runner) : home_(home), runner_(runner) {}

  yoke::detail::DeviceBytes lodge(const Use& use, std::size_t part) {
    const Buffer<std::byte> original(use.array->bytes_of(part));
    if (&home_ == &runner_) return original.erased();
    auto guest = std::ranges::find(guests_, use.array.get(), &Guest::array);
    if (guest == guests_.end()) {
      guest = guests_.insert(guest, {use.array.get(), original, runner_.allocate<std::byte>(original.size())});
      runner_.copy(original, guest->copy);
    }
    guest->written = guest->written || use.writes;
    return guest->copy.erased();
  }

  void send_home() const {
    for (const Guest& guest : guests_) {
      if (guest.written) home_.copy(guest.copy, guest.original);
    }
  }

 private:
  struct Guest {
    const Storage* array;
    Buffer<std::byte> original;
    Buffer<std::byte> copy;
    bool written = false;
  };

  const Device& home_;
  const Device& runner_;
  std::vector<Guest> guests_;
};

}  // namespace

const Device& device_to_run(const LoopOptions& loop, const Handlers& handlers, std::size_t part) {
  const Device& home = loop.split->site().device_of(part);
  const bool is_here = is_in_process(home);
  if (!is_here && !loop.target) {
    throw InvalidArgument(fmt::format(
        "a loop's body cannot be sent to {}; use a registered kernel on the array's parts, or only_on(DeviceKind::cpu)",
        home.info().name));
  }
  const DeviceKind kind = loop.target ? *loop.target : kind_of(home);
  if (kind == DeviceKind::cuda && !handlers.gpu) {
    throw InvalidArgument(
        "a loop's body has no code for a GPU; write it with YOKE_BODY in a file that nvcc compiles, or use "
        "only_on(DeviceKind::cpu)");
  }
  return is_here && kind_of(home) == kind ? home : loop.split->site().stand_in(kind);
}

Records start_on(const Device& device, Site& site, std::size_t part, std::span<const Use> uses,
                 std::shared_ptr<const PartWork> work) {
  const auto bound = std::make_shared<BoundWork>(BoundWork{std::move(work)});
  const auto kernel = std::make_shared<yoke::detail::ErasedKernel>(yoke::detail::ErasedKernel{
      .name = "grid.loop",
      .plan = [bound, kind = kind_of(device)](std::span<Operand> /*operands*/) { return bound->work->plan(kind); },
      .cpu = [bound](Team& team, std::span<Operand> operands) { bound->run(team, operands); },
      .cuda = [bound](cuda::Context& context, std::span<Operand> operands) { bound->run(context, operands); }});
  const auto records = std::make_shared<yoke::detail::VectorStorage<std::vector<std::byte>>>();
  yoke::detail::Call call{.closure = kernel, .result = records};
  Lodging lodging(site.device_of(part), device);
  for (std::size_t argument = 0; argument < uses.size(); ++argument) {
    const Use& use = uses[argument];
    if (!use.array || use.array->held[part].empty()) continue;
    Frame& frame = bound->frames[argument] = dense_frame(use.array->held[part]);
    frame.element_bytes = use.array->element.element_bytes;
    frame.first_column = use.array->held[part].begin[fastest_axis];
    frame.prefetch = use.prefetch;
    bound->arguments.push_back(argument);
    kernel->parameters.push_back(yoke::detail::parameter_of<std::byte>(use.writes ? Role::in_out : Role::in));
    call.arguments.emplace_back(lodging.lodge(use, part));
  }
  kernel->parameters.push_back(yoke::detail::parameter_of<std::byte>(Role::result));
  call.signature = {"grid.loop", kernel->parameters};
  const Event event = site.submit(device, std::move(call));
  lodging.send_home();
  return {event.erased(), records};
}

Records start_part(const LoopOptions& loop, const Program& program, std::size_t part, const Box4& box) {
  const Device& device = device_to_run(loop, program.handlers, part);
  return start_on(device, loop.split->site(), part, program.uses,
                  std::make_shared<LoopWork>(loop, program, box, device));
}

}  // namespace yoke::grid::detail
