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
#include "yoke/detail/argument_check.hpp"
#include "yoke/detail/erased.hpp"
#include "yoke/detail/layout.hpp"
#include "yoke/plan.hpp"
#include "yoke/task.hpp"

namespace yoke {

// The types below mark how a `Kernel` uses each parameter. Any other type is passed as a plain value of up to 64 bytes.

/// An array that the kernel reads. The caller passes a `Buffer`, or host data that is sent with the task: a vector that
/// is moved in, or `Borrowed` memory.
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

/// A `Buffer` that the kernel overwrites completely, without reading it.
template <Plain T>
struct Out {};

/// A `Buffer` that the kernel reads and writes.
template <Plain T>
struct InOut {};

/// A small host array that both the plan and the kernel can read, such as the sequence lengths of a batch.
template <Plain T>
struct Table {};

/// An array that the kernel returns to the host through a `Future`.
///
/// It must be the last parameter, and the caller passes no argument for it. The plan's `result_size` sets its size, and
/// it starts filled with zeros.
template <Plain T>
class Result {
 public:
  explicit Result(detail::Operand& operand) : operand_(&operand) {}

  /// Returns the memory for the kernel to fill.
  std::span<T> elements() const { return {reinterpret_cast<T*>(operand_->data), operand_->size / sizeof(T)}; }

  /// Shortens the result to its first `size` elements. Does nothing if it is not longer than that.
  void shrink(std::size_t size) const {
    if (size < elements().size()) operand_->size = size * sizeof(T);
  }

 private:
  detail::Operand* operand_;
};

namespace detail {

/// Describes a parameter with elements of type `T`.
template <class T>
constexpr Parameter parameter_of(Role role) {
  return {role, kind_of_element<T>(), sizeof(T), layout_of<T>};
}

/// Converts one kind of parameter between its typed and erased forms. The caller passes a `Given`, `erase` turns that
/// into an argument, and `for_plan` and `for_kernel` restore the type. The primary template handles plain values.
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

/// The `Passing` of `In`, `Out`, `InOut` and `Table`.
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

/// Makes tasks and calls the plan of a kernel that returns `R`. `Inputs` are its parameters without the `Result`.
template <class R, class... Inputs>
struct Callable {
  using Returns = R;
  using PlanFunction = std::function<Plan(decltype(Passing<Inputs>::for_plan(std::declval<Operand&>()))...)>;

  /// Returns whether `make_task` takes these arguments. If not, compiling fails with a message that says why.
  template <class... Passed, std::size_t... I>
  static constexpr bool check(std::index_sequence<I...> /*indices*/) {
    static_assert(sizeof...(Passed) >= sizeof...(Inputs), "yoke: the kernel gets too few arguments");
    static_assert(sizeof...(Passed) <= sizeof...(Inputs),
                  "yoke: the kernel gets too many arguments; a Result takes none");
    if constexpr (sizeof...(Passed) == sizeof...(Inputs)) {
      return (check_argument<I + 1, Inputs, Passed, typename Passing<Inputs>::Given>() && ...);
    }
    return false;
  }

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

/// Derives from the `Callable` for a parameter list, by splitting off a trailing `Result`.
template <class Seen, class... Rest>
struct SplitResult;
template <class... Seen>
struct SplitResult<std::tuple<Seen...>> : Callable<void, Seen...> {};
template <class... Seen, class T>
struct SplitResult<std::tuple<Seen...>, Result<T>> : Callable<std::vector<T>, Seen...> {};
template <class... Seen, class Next, class... Rest>
struct SplitResult<std::tuple<Seen...>, Next, Rest...> : SplitResult<std::tuple<Seen..., Next>, Rest...> {};

}  // namespace detail

/// Declares a kernel's name and parameter types, on which the caller and the device must agree. A `Registry` supplies
/// the implementation. Declare each kernel once, as a constant:
///
///     inline constexpr Kernel<float, In<float>, InOut<float>> saxpy{"demo.saxpy"};
///
/// The type has hidden visibility. Otherwise the dynamic linker would merge the constants of two plugins that happen to
/// use the same C++ name.
template <class... Parameters>
struct [[gnu::visibility("hidden")]] Kernel {
  static_assert(sizeof...(Parameters) <= detail::max_parameters);
  using Callable = detail::SplitResult<std::tuple<>, Parameters...>;
  static constexpr std::array<detail::Parameter, sizeof...(Parameters)> parameters{
      detail::Passing<Parameters>::parameter...};

  std::string_view name;

  /// Binds arguments and returns a `Task`, on which you can set options before submitting it:
  /// `saxpy(2.0F, x, y).priority(1)`.
  template <class... Arguments>
  Task<typename Callable::Returns> operator()(Arguments&&... arguments) const {
    if constexpr (Callable::template check<Arguments...>(std::index_sequence_for<Arguments...>())) {
      return Callable::make_task({name, parameters}, std::forward<Arguments>(arguments)...);
    } else {
      return Task<typename Callable::Returns>(detail::Call());
    }
  }
};

}  // namespace yoke
