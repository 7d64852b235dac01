#include "bench/offload_kernels.hpp"

#include "yoke/team.hpp"

namespace yoke::cli {
namespace {

using Floats = std::span<const float>;

Plan plan_offload(Operation operation, std::size_t side, Extent a_sent, Extent a_resident, Extent b_sent,
                  Extent b_resident, Extent c_resident) {
  const std::size_t size = a_sent.size + a_resident.size;
  const bool b_fits =
      operation == Operation::copy || (b_sent.size == a_sent.size && b_resident.size == a_resident.size);
  if (!b_fits || c_resident.size != a_resident.size) throw InvalidArgument("the arrays must be cut alike");
  if (operation != Operation::sgemm) {
    return {.work = static_cast<double>(size),
            .max_threads = static_cast<unsigned>(size >> 16) + 1,
            .result_size = a_sent.size};
  }
  if (side == 0 || side > max_matrix_side || size != side * side || a_sent.size % side != 0) {
    throw InvalidArgument("the matrices must be square, and cut between columns");
  }
  // Each thread packs all of a, which takes about as long as computing ten columns, so it should get many more columns.
  return {.work = 2 * static_cast<double>(size * side),
          .max_threads = static_cast<unsigned>(side / 64) + 1,
          .result_size = a_sent.size};
}

void stream_on_cpu(Team& team, Operation operation, const ArrayParts& parts) {
  team.parallel_for(parts.c.size(), [&](std::size_t begin, std::size_t end) {
    const float* a = parts.a.data();
    const float* b = parts.b.data();
    float* c = parts.c.data();
    if (operation == Operation::copy) {
      std::copy(a + begin, a + end, c + begin);
    } else {
      for (std::size_t i = begin; i < end; ++i) c[i] = a[i] + triad_factor * b[i];
    }
  });
}

void run_on_cpu(Team& team, Operation operation, std::size_t side, const std::array<ArrayParts, 2>& parts) {
  if (operation != Operation::sgemm) {
    for (const ArrayParts& each : parts) stream_on_cpu(team, operation, each);
    return;
  }
  team.parallel_for(side, [&](std::size_t begin, std::size_t end) {
    for_each_product(side, parts, begin, end, multiply_by_openblas);
  });
}

/// Adapts `run` to the kernel's signature, by grouping the arguments into the sent and the resident parts.
template <class Runner>
auto with_array_parts(Operation operation,
                      void (*run)(Runner&, Operation, std::size_t, const std::array<ArrayParts, 2>&)) {
  return [=](Runner& runner, std::uint32_t side, Floats a_sent, Floats a_resident, Floats b_sent, Floats b_resident,
             std::span<float> c_resident, Result<float> c_sent) {
    run(runner, operation, side,
        {ArrayParts{a_sent, b_sent, c_sent.elements()}, ArrayParts{a_resident, b_resident, c_resident}});
  };
}

}  // namespace

void register_offload_kernels(Registry& registry) {
  for (const Operation operation : {Operation::sgemm, Operation::copy, Operation::triad}) {
    registry.add(kernel_of(operation), {.plan = std::bind_front(plan_offload, operation),
                                        .cpu = with_array_parts(operation, run_on_cpu),
                                        .cuda = with_array_parts(operation, run_with_cublas)});
  }
  registry.add(
      blas_name_kernel,
      {.plan = [] { return Plan{.result_size = 128}; },
       .cpu = [](Team& /*team*/,
                 Result<char> name) { openblas_name().copy(name.elements().data(), name.elements().size()); },
       .cuda = [](cuda::Context& context, Result<char> name) { write_cublas_name(context, name.elements()); }});
}

}  // namespace yoke::cli
