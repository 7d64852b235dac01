#pragma once

// Tasks that run a C++ function without a registered kernel. Only a CPU device in this process can run them.

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#include "yoke/detail/argument_check.hpp"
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

template <class Body, class... Elements>
Task<ClosureResult<Body, Elements...>> make_closure(Body body, const Plan& plan, BufferAccess<Elements>... buffers) {
  using R = ClosureResult<Body, Elements...>;
  const auto kernel = std::make_shared<ErasedKernel>(
      ErasedKernel{.name = "closure",
                   .parameters = {parameter_of<std::byte>(std::is_const_v<Elements> ? Role::in : Role::in_out)...},
                   .plan = [plan](std::span<Operand>) { return plan; },
                   .cpu =
                       [body = std::move(body)](Team& team, std::span<Operand> operands) mutable {
                         call_closure<Elements...>(body, team, operands, std::index_sequence_for<Elements...>());
                       },
                   .returns_value = !std::is_void_v<R>});
  if (kernel->returns_value) kernel->parameters.push_back(parameter_of<std::byte>(Role::result));
  return Task<R>({.signature = {"closure", kernel->parameters},
                  .arguments = {Argument(std::move(buffers.bytes))...},
                  .closure = kernel});
}

/// Names the span that a closure gets for an argument. An argument that is not a `BufferAccess` has none.
template <class Passed>
struct ClosureArgument {};
template <class Element>
struct ClosureArgument<BufferAccess<Element>> {
  using Span = std::span<Element>;
};

template <class Body, class... Passed>
concept CallableWithBuffers = std::is_invocable_v<Body&, Team&, typename ClosureArgument<Passed>::Span...>;

/// Fails to compile, with a message that says why a closure of this signature does not take a team and `Spans`.
template <class... Spans, class R, class... Parameters, std::size_t... I>
constexpr void explain_signature(const std::function<R(Parameters...)>* /*signature*/,
                                 std::index_sequence<I...> /*indices*/) {
  using List = std::tuple<Parameters..., int>;
  constexpr bool takes_team = std::is_convertible_v<Team&, std::tuple_element_t<0, List>>;
  constexpr bool counts_agree = sizeof...(Parameters) == 1 + sizeof...(Spans);
  static_assert(takes_team, "yoke: a closure's first parameter must be a yoke::Team&");
  static_assert(!takes_team || counts_agree, "yoke: after its Team&, a closure must take one span for each buffer");
  if constexpr (takes_team && counts_agree) {
    constexpr bool all_suit =
        (check_argument<I + 1, std::tuple_element_t<I + 1, List>, Spans, std::tuple_element_t<I + 1, List>>() && ...);
    static_assert(!all_suit, "yoke: the closure cannot be called as an lvalue");
  }
}

/// Fails to compile, with a message that says why `Body` cannot be called with these arguments.
template <class Body, class... Passed>
constexpr void explain_closure() {
  constexpr bool are_marked = (requires { typename ClosureArgument<Passed>::Span; } && ...);
  constexpr bool has_signature = requires(Body body) { std::function(body); };
  static_assert(are_marked, "yoke: pass a closure read(buffer) or write(buffer), and let it capture other values");
  static_assert(!are_marked || has_signature,
                "yoke: a closure must be callable with a yoke::Team&, followed by a span for each buffer");
  if constexpr (are_marked && has_signature) {
    using Function = decltype(std::function(std::declval<Body>()));
    explain_signature<typename ClosureArgument<Passed>::Span...>(static_cast<const Function*>(nullptr),
                                                                 std::index_sequence_for<Passed...>());
  }
}

/// Stands for the result of a closure that does not compile, so that using the result causes no further errors.
struct UnknownResult {
  template <class T>
  operator T() const;
};

template <class T>
inline constexpr bool is_task_or_kernel = false;
template <class R>
inline constexpr bool is_task_or_kernel<Task<R>> = true;
template <class... Parameters>
inline constexpr bool is_task_or_kernel<Kernel<Parameters...>> = true;

/// Holds for a first argument of `submit` that is not a task, a kernel or an amount of work.
template <class Body>
concept MeantAsClosure = !is_task_or_kernel<Body> && !std::is_convertible_v<Body, double>;

}  // namespace detail

/// Returns a task that calls `body(team, spans...)` with the resources of `plan`, and with a span for each of
/// `buffers`, which come from `read` or `write`. What `body` returns is the task's result.
template <class Body, class... Buffers>
auto closure(Body body, const Plan& plan, Buffers... buffers) {
  if constexpr (detail::CallableWithBuffers<Body, Buffers...>) {
    return detail::make_closure(std::move(body), plan, std::move(buffers)...);
  } else {
    detail::explain_closure<Body, Buffers...>();
    return Task<detail::UnknownResult>(detail::Call());
  }
}

/// Likewise, for a task that needs one thread and no scratch memory.
template <class Body, class... Buffers>
auto closure(Body body, Buffers... buffers) {
  return closure(std::move(body), Plan(), std::move(buffers)...);
}

}  // namespace yoke
