#include "cuda/peer_copy.hpp"

#include "cuda/cuda_engine.hpp"
#include "local/handles.hpp"

namespace yoke::cuda {

detail::Call peer_copy_call(const detail::DeviceBytes& source, const detail::DeviceBytes& destination) {
  const auto& target = dynamic_cast<const local::LocalBuffer&>(*destination.handle);
  auto& from = dynamic_cast<CudaEngine&>(dynamic_cast<const local::LocalBuffer&>(*source.handle).engine());
  auto& to = dynamic_cast<CudaEngine&>(target.engine());
  to.allow_access_from(from.gpu_number());
  from.allow_access_from(to.gpu_number());

  const auto copy = [address = target.allocation().storage->bytes().data() + destination.offset,
                     from_gpu = from.gpu_number(),
                     to_gpu = to.gpu_number()](Context& context, std::span<detail::Operand> operands) {
    check(cudaMemcpyPeerAsync(address, to_gpu, operands[0].data, from_gpu, operands[0].size, context.stream()),
          "cudaMemcpyPeerAsync");
  };
  const auto kernel = std::make_shared<detail::ErasedKernel>(detail::ErasedKernel{
      .name = "yoke.peer_copy", .parameters = {detail::parameter_of<std::byte>(detail::Role::in)}, .cuda = copy});
  return {.signature = {"yoke.peer_copy", kernel->parameters}, .arguments = {source}, .closure = kernel, .priority = 1};
}

}  // namespace yoke::cuda
