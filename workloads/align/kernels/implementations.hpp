#pragma once

#include "kernels/declarations.hpp"
#include "yoke/registry.hpp"

namespace yoke::align::kernels {

template <class Element>
using AlignImplementation = Implementation<Table<Model>, In<Code>, Table<SequenceRange>, In<Code>, Table<SequenceRange>,
                                           Table<Threshold>, Result<Element>>;

/// The plans and entry points of the alignment kernels, before they are added to a registry.
struct Implementations {
  AlignImplementation<std::int32_t> score_all;
  AlignImplementation<std::int32_t> bound_all;
  AlignImplementation<Window> find_windows;
  AlignImplementation<std::int32_t> score_pairs;
  AlignImplementation<std::uint32_t> trace_pairs;
  AlignImplementation<std::int32_t> score_matrix;
};

/// Adds the CUDA plans and entry points to `kernels`, which must already have those for the CPU.
void extend_to_gpus(Implementations& kernels);

}  // namespace yoke::align::kernels
