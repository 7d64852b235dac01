#pragma once

// Tasks that run a C++ function without a registered kernel. Only a CPU device in this process can run them.

#include <array>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include "yoke/kernel.hpp"
#include "yoke/team.hpp"

namespace yoke {

/// A buffer that a closure receives as a `std::span<Element>`. Get one from `read` or `write`.
template <class Element>
struct BufferAccess {
  detail::DeviceBytes bytes;
};

/// Passes `buffer` to a closure for reading.
template <Plain T>
BufferAccess<const T> read(const Buffer<T>& buffer) {
  return {buffer.erased()};
}

/// Passes `buffer` to a closure for reading and writing.
template <Plain T>
BufferAccess<T> write(const Buffer<T>& buffer) {
  return {buffer.erased()};
}

namespace detail {

template <class Body, class... Elements>
using ClosureResult = std::remove_cvref_t<std::invoke_result_t<Body&, Team&, std::span<Elements>...>>;

template <class... Elements, class Body, std::size_t... I>
void call_closure(Body& body, Team& team, [[maybe_unused]] std::span<Operand> operands,
                  std::index_sequence<I...> /*indices*/) {
  using R = ClosureResult<Body, Elements...>;
  if constexpr (std::is_void_v<R>) {
    body(team, ArrayPassing<Elements, Role::in, int>::for_kernel(operands[I])...);
  } else {
    static_cast<StorageFor<R>*>(reinterpret_cast<ResultStorage*>(operands.back().data))
        ->set(body(team, ArrayPassing<Elements, Role::in, int>::for_kernel(operands[I])...));
  }
}

}  // namespace detail

/// Returns a task that calls `body(team, spans...)` with the resources of `plan`, and with a span for each of
/// `buffers`. What `body` returns is the task's result.
template <class Body, class... Elements>
Task<detail::ClosureResult<Body, Elements...>> closure(Body body, const Plan& plan, BufferAccess<Elements>... buffers) {
  using detail::Role;
  using R = detail::ClosureResult<Body, Elements...>;
  const auto kernel = std::make_shared<detail::ErasedKernel>(detail::ErasedKernel{
      .name = "closure",
      .parameters = {detail::parameter_of<std::byte>(std::is_const_v<Elements> ? Role::in : Role::in_out)...},
      .plan = [plan](std::span<detail::Operand>) { return plan; },
      .cpu =
          [body = std::move(body)](Team& team, std::span<detail::Operand> operands) mutable {
            detail::call_closure<Elements...>(body, team, operands, std::index_sequence_for<Elements...>());
          },
      .returns_value = !std::is_void_v<R>});
  if (kernel->returns_value) kernel->parameters.push_back(detail::parameter_of<std::byte>(Role::result));
  return Task<R>({.signature = {"closure", kernel->parameters},
                  .arguments = {detail::Argument(std::move(buffers.bytes))...},
                  .closure = kernel});
}

/// Likewise, for a task that needs one thread and no scratch memory.
template <class Body, class... Elements>
Task<detail::ClosureResult<Body, Elements...>> closure(Body body, BufferAccess<Elements>... buffers) {
  return closure(std::move(body), Plan(), std::move(buffers)...);
}

}  // namespace yoke
