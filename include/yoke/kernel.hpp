#pragma once

#include <array>
#include <cstring>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "yoke/buffer.hpp"
#include "yoke/detail/erased.hpp"
#include "yoke/plan.hpp"
#include "yoke/task.hpp"

namespace yoke {

// The kinds of parameter. Any other type is a plain value of up to 64 bytes.

/// An array that the kernel reads: a `Buffer`, or host data that travels with the task.
template <Plain T>
class In {
 public:
  In(const Buffer<T>& resident) : argument_(resident.erased()) {}
  In(std::vector<T>&& elements) : argument_(HostData<T>(std::move(elements)).erased()) {}
  In(const Borrowed<T>& borrowed) : argument_(borrowed.erased()) {}

  detail::Argument erased() && { return std::move(argument_); }

 private:
  detail::Argument argument_;
};

/// A `Buffer` that the kernel overwrites whole.
template <Plain T>
struct Out {};

/// A `Buffer` that the kernel reads and writes.
template <Plain T>
struct InOut {};

/// Small host data that the plan can read too, such as the lengths in a batch.
template <Plain T>
struct Table {};

/// An array that goes back to the host as a future. It comes last, the caller passes nothing for it, and the plan gives
/// its size. The kernel finds it zeroed.
template <Plain T>
class Result {
 public:
  explicit Result(detail::Operand& operand) : operand_(&operand) {}

  std::span<T> elements() const { return {reinterpret_cast<T*>(operand_->data), operand_->size / sizeof(T)}; }

  /// Returns no more than the first `size` elements.
  void shrink(std::size_t size) const {
    if (size < elements().size()) operand_->size = size * sizeof(T);
  }

 private:
  detail::Operand* operand_;
};

namespace detail {

template <class T>
constexpr Parameter parameter_of(Role role) {
  ElementKind kind = ElementKind::other;
  if (std::is_integral_v<T>) kind = std::is_signed_v<T> ? ElementKind::signed_integer : ElementKind::unsigned_integer;
  if (std::is_floating_point_v<T>) kind = ElementKind::floating_point;
  return {role, kind, sizeof(T)};
}

/// How each kind of parameter looks to the caller (`Given`), to the plan and to the kernel.
template <class T>
struct Passing {
  static_assert(Plain<T> && sizeof(T) <= max_value_bytes, "a value must be plain and small; use a Table for more");
  static constexpr Parameter parameter = parameter_of<T>(Role::value);
  using Given = T;

  static Argument erase(const T& value) {
    ValueBytes bytes{};
    std::memcpy(bytes.data(), &value, sizeof(T));
    return bytes;
  }
  static T for_kernel(Operand& operand) {
    T value;
    std::memcpy(&value, operand.data, sizeof(T));
    return value;
  }
  static T for_plan(Operand& operand) { return for_kernel(operand); }
};

template <class Element, Role ArrayRole, class GivenAs>
struct ArrayPassing {
  static constexpr Parameter parameter = parameter_of<std::remove_const_t<Element>>(ArrayRole);
  using Given = GivenAs;

  // NOLINTNEXTLINE(performance-unnecessary-value-param): host data is moved from
  static Argument erase(Given given) { return std::move(given).erased(); }
  static std::span<Element> for_kernel(Operand& operand) {
    return {reinterpret_cast<Element*>(operand.data), operand.size / sizeof(Element)};
  }
  static auto for_plan(Operand& operand) {
    if constexpr (ArrayRole == Role::table) {
      return for_kernel(operand);
    } else {
      return Extent{operand.size / sizeof(Element)};
    }
  }
};

template <class T>
struct Passing<In<T>> : ArrayPassing<const T, Role::in, In<T>> {};
template <class T>
struct Passing<Out<T>> : ArrayPassing<T, Role::out, Buffer<T>> {};
template <class T>
struct Passing<InOut<T>> : ArrayPassing<T, Role::in_out, Buffer<T>> {};
template <class T>
struct Passing<Table<T>> : ArrayPassing<const T, Role::table, HostData<T>> {};

template <class T>
struct Passing<Result<T>> {
  static constexpr Parameter parameter = parameter_of<T>(Role::result);
  static Result<T> for_kernel(Operand& operand) { return Result<T>(operand); }
};

/// The part of a kernel's declaration that depends on what the caller passes.
template <class R, class... Inputs>
struct Callable {
  using Returns = R;
  using PlanFunction = std::function<Plan(decltype(Passing<Inputs>::for_plan(std::declval<Operand&>()))...)>;

  static Task<R> make_task(Signature signature, typename Passing<Inputs>::Given... given) {
    Call call{.signature = signature};
    call.arguments.reserve(sizeof...(Inputs));
    (call.arguments.push_back(Passing<Inputs>::erase(std::move(given))), ...);
    return Task<R>(std::move(call));
  }

  template <std::size_t... I>
  static Plan plan(const PlanFunction& function, [[maybe_unused]] std::span<Operand> operands,
                   std::index_sequence<I...> /*indices*/) {
    return function(Passing<Inputs>::for_plan(operands[I])...);
  }
  static Plan plan(const PlanFunction& function, std::span<Operand> operands) {
    return plan(function, operands, std::index_sequence_for<Inputs...>{});
  }
};

/// Peels a trailing `Result` off a parameter list.
template <class Seen, class... Rest>
struct SplitResult;
template <class... Seen>
struct SplitResult<std::tuple<Seen...>> : Callable<void, Seen...> {};
template <class... Seen, class T>
struct SplitResult<std::tuple<Seen...>, Result<T>> : Callable<std::vector<T>, Seen...> {};
template <class... Seen, class Next, class... Rest>
struct SplitResult<std::tuple<Seen...>, Next, Rest...> : SplitResult<std::tuple<Seen..., Next>, Rest...> {};

}  // namespace detail

/// A kernel's name and signature, on which host and device agree. Declare it once, as a constant:
///
///     inline constexpr Kernel<float, In<float>, InOut<float>> saxpy{"demo.saxpy"};
///
/// It is hidden from the dynamic linker, which would give two plugins one constant if they chose the same C++ name.
template <class... Parameters>
struct [[gnu::visibility("hidden")]] Kernel {
  static_assert(sizeof...(Parameters) <= detail::max_parameters);
  using Callable = detail::SplitResult<std::tuple<>, Parameters...>;
  static constexpr std::array<detail::Parameter, sizeof...(Parameters)> parameters{
      detail::Passing<Parameters>::parameter...};

  std::string_view name;

  /// Binds arguments, to set options before submitting: `saxpy(2.0F, x, y).priority(1)`.
  template <class... Arguments>
  Task<typename Callable::Returns> operator()(Arguments&&... arguments) const {
    return Callable::make_task({name, parameters}, std::forward<Arguments>(arguments)...);
  }
};

}  // namespace yoke
