#include "cuda/gpu_kernels.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

#include "cuda/launches.hpp"
#include "support/patience.hpp"
#include "support/test_plans.hpp"

namespace yoke::testing::test_kernels {
namespace {

using cuda::Context;
using Input = std::span<const int>;
using Output = std::span<int>;

template <class T>
void report(Context& context, std::type_identity_t<T> value, Result<T> result) {
  context.write(std::span<const T>(&value, 1), result.elements().data());
}

void echo_on_gpu(Context& context, std::int8_t small, double real, std::array<double, 8> wide, Result<double> result) {
  launches::echo(context, small, real, wide, result.elements().data());
}

Plan plan_gather_on_gpu(std::span<const std::uint32_t> indices, Extent source) {
  Plan plan = plan_gather(indices, source);
  plan.scratch_bytes = indices.size_bytes();
  return plan;
}

void gather_on_gpu(Context& context, std::span<const std::uint32_t> indices, Input source, Result<int> result) {
  auto* copy = reinterpret_cast<std::uint32_t*>(context.scratch().data());
  context.write(indices, copy);
  launches::gather(context, copy, source.data(), result.elements());
}

// The plan has no space for a count. The result starts as zeros, so the first zero marks its end.
void keep_positive_on_gpu(Context& context, Input source, Result<int> result) {
  launches::keep_positive(context, source, result.elements().data());
  std::vector<int> found(source.size());
  context.read(result.elements().data(), std::span(found));
  result.shrink(std::ranges::find(found, 0) - found.begin());
}

void misalignment_on_gpu(Context& context, Input source, Result<std::size_t> result) {
  report(context, reinterpret_cast<std::uintptr_t>(source.data()) % 64, result);
}

void ticket_on_gpu(Context& context, Result<std::uint64_t> result) {
  static std::atomic<std::uint64_t> issued{0};
  report(context, issued.fetch_add(1, std::memory_order_relaxed), result);
}

void use_scratch_on_gpu(Context& context, std::size_t bytes, Result<std::size_t> result) {
  static std::atomic<std::size_t> in_use{0};
  if (bytes > 0) context.zero(&context.scratch().back(), 1);
  const std::size_t all_bytes = in_use += bytes;
  std::this_thread::yield();
  in_use -= bytes;
  report(context, all_bytes, result);
}

void hold_then_read_on_gpu(Context& context, GateId gate, Input source, Result<int> result) {
  pass_through(gate);
  launches::add(context, source, result.elements());
}

void hold_then_fill_on_gpu(Context& context, GateId gate, int value, Output target) {
  pass_through(gate);
  launches::fill(context, value, target);
}

void await_cancellation_on_gpu(Context& context, GateId gate) {
  arrive_at(gate);
  eventually([&] {
    context.throw_if_cancelled();
    return false;
  });
}

void add_array_kernels(Registry& kernels) {
  kernels.add(nothing, {.cuda = [](Context&) {}});
  kernels.add(increment, {.cuda = launches::increment});
  kernels.add(fill, {.cuda = launches::fill});
  kernels.add(add, {.plan = plan_add, .cuda = launches::add});
  kernels.add(stir, {.cuda = launches::stir});
}

void add_reporting_kernels(Registry& kernels) {
  kernels.add(echo, {.plan = plan_echo, .cuda = echo_on_gpu});
  kernels.add(gather, {.plan = plan_gather, .cuda = gather_on_gpu, .cuda_plan = plan_gather_on_gpu});
  kernels.add(keep_positive, {.plan = plan_keep_positive, .cuda = keep_positive_on_gpu});
  kernels.add(leave_result, {.plan = plan_leave_result, .cuda = [](Context&, std::size_t, Result<int>) {}});
  kernels.add(misalignment, {.plan = plan_one_result, .cuda = misalignment_on_gpu});
  kernels.add(ticket, {.plan = plan_one_result, .cuda = ticket_on_gpu});
  kernels.add(team_size, {.plan = plan_team_size, .cuda = [](Context& context, double, Result<unsigned> result) {
                            report(context, 1, result);
                          }});
  kernels.add(use_scratch, {.plan = plan_use_scratch, .cuda = use_scratch_on_gpu});
}

void add_failing_kernels(Registry& kernels) {
  kernels.add(fail, {.cuda = [](Context&) { throw std::runtime_error("on purpose"); }});
  kernels.add(fail_on, {.cuda = [](Context&, Input, Output) { throw std::runtime_error("on purpose"); }});
  kernels.add(fail_with, {.cuda = [](Context&, ErrorCode code) { throw Error(code, "on purpose"); }});
}

void add_holding_kernels(Registry& kernels) {
  kernels.add(hold, {.cuda = [](Context&, GateId gate) { pass_through(gate); }});
  kernels.add(hold_scratch,
              {.plan = plan_hold_scratch, .cuda = [](Context&, GateId gate, std::size_t) { pass_through(gate); }});
  kernels.add(hold_then_read, {.plan = plan_hold_then_read, .cuda = hold_then_read_on_gpu});
  kernels.add(hold_then_fill, {.cuda = hold_then_fill_on_gpu});
  kernels.add(await_cancellation, {.cuda = await_cancellation_on_gpu});
}

}  // namespace

Registry all_for_gpu() {
  Registry kernels;
  add_array_kernels(kernels);
  add_reporting_kernels(kernels);
  add_failing_kernels(kernels);
  add_holding_kernels(kernels);
  return kernels;
}

}  // namespace yoke::testing::test_kernels
