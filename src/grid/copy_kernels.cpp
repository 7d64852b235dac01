#include "grid/copy_kernels.hpp"

#include <fmt/format.h>

#include <cstring>
#include <limits>

#include "core/builtin_kernels.hpp"
#include "core/saturating.hpp"
#include "grid/storage.hpp"
#include "yoke/team.hpp"

namespace yoke::grid {
namespace detail {
namespace {

using yoke::detail::Call;
using yoke::detail::DeviceBytes;
using yoke::detail::saturating_add;
using yoke::detail::saturating_multiply;
using Side = BoxCopy::Endpoint BoxCopy::*;

/// Returns the range of bytes that the boxes span in the source or in the destination.
IndexRange span_of(std::span<const BoxCopy> boxes, Side side) {
  IndexRange range{std::numeric_limits<std::size_t>::max(), 0};
  for (const BoxCopy& box : boxes) {
    std::size_t end = saturating_add((box.*side).offset, box.row_bytes);
    for (std::size_t level = 0; level < box.counts.size(); ++level) {
      end = saturating_add(end, saturating_multiply(box.counts[level] - 1, (box.*side).strides[level]));
    }
    range = {std::min(range.begin, (box.*side).offset), std::max(range.end, end)};
  }
  return range;
}

/// Plans the copy kernel. The boxes may come from a remote client, so this checks that they fit the buffers.
Plan plan_copies(std::span<const BoxCopy> boxes, Extent source, Extent destination) {
  std::size_t rows = 0;
  std::size_t bytes = 0;
  for (const BoxCopy& box : boxes) {
    const std::size_t own_rows = saturating_multiply(saturating_multiply(box.counts[0], box.counts[1]), box.counts[2]);
    if (own_rows == 0 || box.row_bytes == 0) throw InvalidArgument("a box to copy is empty");
    rows = saturating_add(rows, own_rows);
    bytes = saturating_add(bytes, saturating_multiply(own_rows, box.row_bytes));
  }
  if (span_of(boxes, &BoxCopy::from).end > source.size || span_of(boxes, &BoxCopy::to).end > destination.size ||
      bytes > destination.size) {
    throw InvalidArgument(
        fmt::format("the boxes don't fit a source of {} bytes and a destination of {}", source.size, destination.size));
  }
  const double cache_lines = static_cast<double>(bytes) / 64 + static_cast<double>(rows);
  return {.work = cache_lines, .max_threads = static_cast<unsigned>(std::min(1 + cache_lines / 4096, 1024.0))};
}

Plan plan_pack(std::span<const BoxCopy> boxes, Extent source) {
  const std::size_t bytes = span_of(boxes, &BoxCopy::to).end;
  Plan plan = plan_copies(boxes, source, {bytes});
  plan.result_size = bytes;
  return plan;
}

Plan with_scratch_for(std::span<const BoxCopy> boxes, Plan plan) {
  plan.scratch_bytes = boxes.size_bytes();
  return plan;
}

/// Copies a range of a box's rows. `Bytes` is the length of a row, or 0 if that is known only at run time. The fixed
/// lengths serve the shadows of the fastest axis, whose rows are a single element or vector.
template <std::size_t Bytes>
void copy_rows(const BoxCopy& box, IndexRange rows, const std::byte* source, std::byte* destination) {
  constexpr std::size_t rows_ahead = 16;
  while (rows.begin < rows.end) {
    const auto first = box.row_at(rows.begin);
    const std::size_t count = std::min(rows.end - rows.begin, box.counts[2] - first[2]);
    const std::byte* from = source + box.from.offset_of(first);
    std::byte* to = destination + box.to.offset_of(first);
    const std::size_t from_stride = box.from.strides[2];
    const std::size_t to_stride = box.to.strides[2];
    for (std::size_t row = 0; row < count; ++row) {
      if (Bytes > 0 && row + rows_ahead < count) {
        __builtin_prefetch(from + (row + rows_ahead) * from_stride);
        __builtin_prefetch(to + (row + rows_ahead) * to_stride, 1);
      }
      std::memmove(to + row * to_stride, from + row * from_stride, Bytes > 0 ? Bytes : box.row_bytes);
    }
    rows.begin += count;
  }
}

/// Copies one team member's share of a box.
void copy_share(const BoxCopy& box, unsigned member, unsigned members, const std::byte* source,
                std::byte* destination) {
  const auto share_of = [&](std::size_t count) {
    const auto cut = [&](std::size_t piece) { return count / members * piece + std::min(piece, count % members); };
    return IndexRange{cut(member), cut(member + 1)};
  };
  if (box.rows() == 1) {
    const auto [begin, end] = share_of(box.row_bytes);
    std::memmove(destination + box.to.offset + begin, source + box.from.offset + begin, end - begin);
    return;
  }
  const auto copy = box.row_bytes == 64  ? copy_rows<64>
                    : box.row_bytes == 8 ? copy_rows<8>
                    : box.row_bytes == 4 ? copy_rows<4>
                                         : copy_rows<0>;
  copy(box, share_of(box.rows()), source, destination);
}

void copy_on_team(Team& team, std::span<const BoxCopy> boxes, const std::byte* source, std::byte* destination) {
  team.run([&](unsigned member) {
    for (const BoxCopy& box : boxes) copy_share(box, member, team.size(), source, destination);
  });
}

template <class Executor>
using CopyBoxes = void (*)(Executor&, std::span<const BoxCopy>, const std::byte*, std::byte*);

template <class Executor>
auto copying(CopyBoxes<Executor> copy) {
  return [copy](Executor& executor, std::span<const BoxCopy> boxes, std::span<const std::byte> source,
                std::span<std::byte> destination) { copy(executor, boxes, source.data(), destination.data()); };
}

template <class Executor>
auto packing(CopyBoxes<Executor> copy) {
  return [copy](Executor& executor, std::span<const BoxCopy> boxes, std::span<const std::byte> source,
                Result<std::byte> host_buffer) { copy(executor, boxes, source.data(), host_buffer.elements().data()); };
}

/// Returns the slice of `buffer` that the boxes span, and makes their offsets relative to that slice.
Buffer<std::byte> narrowed(const DeviceBytes& buffer, std::span<BoxCopy> boxes, Side side) {
  const auto [begin, end] = span_of(boxes, side);
  for (BoxCopy& box : boxes) (box.*side).offset -= begin;
  return Buffer<std::byte>(buffer).slice(begin, end - begin);
}

/// Lets a transfer overtake the device's other work, because a neighbour is waiting for it.
template <class R>
Call with_high_priority(Task<R> task) {
  return std::move(task).priority(1).erased();
}

}  // namespace

BoxCopy copy_between(const Subarray& from, const Subarray& to, std::size_t element_bytes) {
  const ArrayDescriptor source = dense_descriptor(from.held);
  const ArrayDescriptor destination = dense_descriptor(to.held);
  BoxCopy copy{.counts = {1, 1, 1},
               .row_bytes = from.box.extent(fastest_axis) * element_bytes,
               .from = {from.offset_bytes + offset_in(source, from.box.begin) * element_bytes},
               .to = {to.offset_bytes + offset_in(destination, to.box.begin) * element_bytes}};
  std::size_t level = copy.counts.size();
  for (std::size_t axis = fastest_axis; axis-- > 0;) {
    const std::size_t count = from.box.extent(axis);
    const std::size_t from_stride = source.strides[axis] * element_bytes;
    const std::size_t to_stride = destination.strides[axis] * element_bytes;
    if (copy.rows() == 1 && from_stride == copy.row_bytes && to_stride == copy.row_bytes) {
      copy.row_bytes *= count;
    } else if (count > 1) {
      copy.counts[--level] = count;
      copy.from.strides[level] = from_stride;
      copy.to.strides[level] = to_stride;
    }
  }
  return copy;
}

void copy_on_host(const BoxCopy& box, const std::byte* source, std::byte* destination) {
  copy_share(box, 0, 1, source, destination);
}

Call copy_call(std::vector<BoxCopy> boxes, const DeviceBytes& source, const DeviceBytes& destination) {
  const Buffer<std::byte> from = narrowed(source, boxes, &BoxCopy::from);
  const Buffer<std::byte> to = narrowed(destination, boxes, &BoxCopy::to);
  return copy_kernel(std::move(boxes), from, to).erased();
}

Call pack_call(std::vector<BoxCopy> boxes, const DeviceBytes& source, const std::shared_ptr<HostBuffer>& host_buffer) {
  const Buffer<std::byte> from = narrowed(source, boxes, &BoxCopy::from);
  Call call = with_high_priority(is_contiguous(boxes) ? yoke::detail::download_kernel(from)
                                                      : pack_kernel(std::move(boxes), from));
  call.result = host_buffer;
  return call;
}

Call unpack_call(std::vector<BoxCopy> boxes, const std::shared_ptr<HostBuffer>& host_buffer,
                 const DeviceBytes& destination) {
  const Buffer<std::byte> to = narrowed(destination, boxes, &BoxCopy::to);
  const Buffer<std::byte> placeholder;
  Call call = with_high_priority(is_contiguous(boxes) ? yoke::detail::copy_kernel(placeholder, to)
                                                      : copy_kernel(std::move(boxes), placeholder, to));
  call.arguments[call.arguments.size() - 2] = yoke::detail::HostBytes{host_buffer, host_buffer->bytes()};
  return call;
}

}  // namespace detail

void register_kernels(Registry& registry) {
  using namespace detail;
  using Boxes = std::span<const BoxCopy>;
  if (registry.has(copy_kernel.name)) return;
  Implementation<Table<BoxCopy>, In<std::byte>, InOut<std::byte>> copy{plan_copies, copying(copy_on_team)};
  Implementation<Table<BoxCopy>, In<std::byte>, Result<std::byte>> pack{plan_pack, packing(copy_on_team)};
  if (copy_boxes_on_gpu) {
    copy.cuda = copying(copy_boxes_on_gpu);
    copy.cuda_plan = [](Boxes boxes, Extent from, Extent to) {
      return with_scratch_for(boxes, plan_copies(boxes, from, to));
    };
    pack.cuda = packing(copy_boxes_on_gpu);
    pack.cuda_plan = [](Boxes boxes, Extent from) { return with_scratch_for(boxes, plan_pack(boxes, from)); };
  }
  registry.add(copy_kernel, copy);
  registry.add(pack_kernel, pack);
}

}  // namespace yoke::grid
