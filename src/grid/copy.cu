// Runs strided box copies on a GPU, in the widest words that their alignment allows.

#include <algorithm>

#include "box_copy.hpp"
#include "yoke/cuda_launch.hpp"

namespace yoke::grid::detail {
namespace {

constexpr unsigned copy_threads = 256;

template <class Word>
__global__ void copy_words(const BoxCopy* boxes, std::size_t count, const std::byte* source, std::byte* destination) {
  for (std::size_t index = blockIdx.y; index < count; index += gridDim.y) {
    const BoxCopy box = boxes[index];
    const std::uint64_t row_words = box.row_bytes / sizeof(Word);
    for (std::uint64_t word = std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x; word < box.rows() * row_words;
         word += std::uint64_t{gridDim.x} * blockDim.x) {
      const auto row = box.row_at(word / row_words);
      reinterpret_cast<Word*>(destination + box.to.offset_of(row))[word % row_words] =
          reinterpret_cast<const Word*>(source + box.from.offset_of(row))[word % row_words];
    }
  }
}

void launch_copies(cuda::Context& context, std::span<const BoxCopy> boxes, const std::byte* source,
                   std::byte* destination) {
  std::uint64_t offsets = reinterpret_cast<std::uintptr_t>(source) | reinterpret_cast<std::uintptr_t>(destination);
  std::uint64_t max_bytes = 0;
  for (const BoxCopy& box : boxes) {
    offsets |= box.row_bytes | box.from.offset | box.to.offset;
    for (std::size_t level = 0; level < 3; ++level) offsets |= box.from.strides[level] | box.to.strides[level];
    max_bytes = std::max(max_bytes, box.rows() * box.row_bytes);
  }
  const std::size_t word_bytes = offsets % 8 == 0 ? 8 : offsets % 4 == 0 ? 4 : 1;
  const auto kernel = word_bytes == 8   ? copy_words<std::uint64_t>
                      : word_bytes == 4 ? copy_words<unsigned>
                                        : copy_words<char>;
  const auto blocks =
      std::min<std::size_t>(max_bytes / word_bytes / copy_threads + 1, std::size_t{8} * context.multiprocessors());

  auto* table = reinterpret_cast<BoxCopy*>(context.scratch().data());
  context.write(boxes, table);
  const dim3 grid(static_cast<unsigned>(blocks), static_cast<unsigned>(std::min<std::size_t>(boxes.size(), 1024)));
  cuda::launch(context, {grid, copy_threads}, kernel, table, boxes.size(), source, destination);
}

}  // namespace

decltype(copy_boxes_on_gpu) copy_boxes_on_gpu = launch_copies;

}  // namespace yoke::grid::detail
