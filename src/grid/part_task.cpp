#include "grid/part_task.hpp"

#include <fmt/core.h>

#include <chrono>

#include "grid/storage.hpp"
#include "grid/team_loop.hpp"

namespace yoke::grid::detail {
namespace {

using yoke::detail::Operand;
using yoke::detail::Role;
using Records = yoke::detail::VectorStorage<std::vector<std::byte>>;

/// What a task keeps of the loop. It has an operand for each of the loop's arguments that this part holds, and then one
/// for the records.
struct PartWork {
  using Frames = std::array<Frame, yoke::detail::max_parameters>;

  Frames frames_at(std::span<Operand> operands) const {
    Frames bound = frames;
    for (std::size_t index = 0; index < arguments.size(); ++index) bound[arguments[index]].data = operands[index].data;
    return bound;
  }

  Plan plan(DeviceKind kind) const {
    const std::size_t record_bytes = program.handlers.record_bytes;
    const auto work = static_cast<double>(piece.box.size());
    if (kind == DeviceKind::cuda) return {.work = work, .result_size = record_bytes * max_reducing_blocks};
    return {.work = work,
            .max_threads = collapse == 0 ? 1 : any_threads,
            .scratch_bytes_per_thread = record_bytes,
            .result_size = record_bytes};
  }

  void run(Team& team, std::span<Operand> operands) const {
    const Frames bound = frames_at(operands);
    const auto start = std::chrono::steady_clock::now();
    TeamLoop{program, piece, bound.data()}.run(team, first_axis + collapse,
                                               operands.back().size > 0 ? operands.back().data : nullptr);
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    if (trials) trials->report(collapse, time.count(), piece.box.size());
  }

  void run(cuda::Context& context, std::span<Operand> operands) const {
    const Frames bound = frames_at(operands);
    Operand& records = operands.back();
    records.size = program.handlers.record_bytes *
                   program.handlers.gpu(context, program.body.get(), piece, bound.data(), records.data);
  }

  Program program;
  Piece piece;
  std::size_t first_axis;
  Frames frames{};
  std::vector<std::size_t> arguments;  ///< By operand.
  unsigned collapse = 0;
  std::shared_ptr<CollapseTrials> trials;
};

const Device& device_to_run(const LoopOptions& loop, const Handlers& handlers, const Device& home) {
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

Future<std::vector<std::byte>> start_part(const LoopOptions& loop, const Program& program, std::size_t part,
                                          const Box4& box) {
  Site& site = loop.split->site();
  const Device& home = site.device_of(part);
  const Device& device = device_to_run(loop, program.handlers, home);
  const DeviceKind kind = kind_of(device);
  // It keeps no array, since a worker must not be the one to drop a machine.
  const auto work = std::make_shared<PartWork>(
      PartWork{{program.handlers, program.body}, {box, loop.orders, loop.box}, loop.split->first_axis()});
  if (kind == DeviceKind::cpu) {
    if (!loop.collapse) work->trials = site.collapses.of(program.handlers, work->piece, loop.split->axes, device);
    work->collapse = loop.collapse ? *loop.collapse : work->trials->choose();
  }

  const auto kernel = std::make_shared<yoke::detail::ErasedKernel>(yoke::detail::ErasedKernel{
      .name = "grid.loop",
      .plan = [work, kind](std::span<Operand> /*operands*/) { return work->plan(kind); },
      .cpu = [work](Team& team, std::span<Operand> operands) { work->run(team, operands); },
      .cuda = [work](cuda::Context& context, std::span<Operand> operands) { work->run(context, operands); }});
  const auto records = std::make_shared<Records>();
  yoke::detail::Call call{.closure = kernel, .result = records};
  Lodging lodging(home, device);
  for (std::size_t argument = 0; argument < program.uses.size(); ++argument) {
    const Use& use = program.uses[argument];
    if (!use.array || use.array->held[part].empty()) continue;
    work->frames[argument] = dense_frame(use.array->held[part]);
    work->arguments.push_back(argument);
    kernel->parameters.push_back(yoke::detail::parameter_of<std::byte>(use.writes ? Role::in_out : Role::in));
    call.arguments.emplace_back(lodging.lodge(use, part));
  }
  kernel->parameters.push_back(yoke::detail::parameter_of<std::byte>(Role::result));
  call.signature = {"grid.loop", kernel->parameters};
  const Event event = site.submit(device, std::move(call));
  lodging.send_home();
  return {event.erased(), records};
}

}  // namespace yoke::grid::detail
