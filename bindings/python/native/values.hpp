#pragma once

// Converts keyword arguments, text and arrays between Python and C++.

#include <fmt/format.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <initializer_list>
#include <memory>

#include "bindings.hpp"
#include "yoke/error.hpp"
#include "yoke/precision.hpp"

namespace yoke::python {

using Path = std::filesystem::path;

/// Reads keyword arguments as C++ values. Its errors name the keyword, as the user wrote it.
class Keywords {
 public:
  explicit Keywords(const nb::kwargs& given) : given_(given) {}

  /// Returns the argument as a `T`. `expected` describes a valid value in the `TypeError` for an invalid one.
  template <class T>
  T get(const char* name, std::string_view expected = expectation<T>()) const {
    nb::object given = given_[name];
    if constexpr (is_integer<T>) {
      // Accept floats that are whole numbers, such as steps=1e6 or Biopython's scores.
      if (PyFloat_Check(given.ptr()) && nb::cast<bool>(given.attr("is_integer")())) given = nb::int_(given);
    }
    T value{};
    if (nb::try_cast(given, value)) return value;
    if (is_integer<T> && PyIndex_Check(given.ptr()) != 0) {
      throw InvalidArgument(fmt::format("{} is {}, which is out of range", name, describe_value(name)));
    }
    throw nb::type_error(fmt::format("{} must be {}, not {}", name, expected, describe_value(name)).c_str());
  }

  /// Stores the argument in `destination`, unless it is missing or `None`.
  template <class T>
  void read(const char* name, T& destination, std::string_view expected = expectation<T>()) const {
    if (is_given(name)) destination = get<T>(name, expected);
  }
  template <class T>
  void read(const char* name, std::optional<T>& destination) const {
    if (is_given(name)) destination = get<T>(name);
  }

  bool is_given(const char* name) const { return given_.contains(name) && !nb::handle(given_[name]).is_none(); }

  /// Returns the value paired with the argument's string. Throws `InvalidArgument` if no choice matches.
  template <class T>
  T choose(const char* name, std::initializer_list<std::pair<std::string_view, T>> choices) const {
    std::string words;
    for (const auto& [word, value] : choices) {
      if (nb::handle(given_[name]).equal(nb::str(word.data(), word.size()))) return value;
      words += fmt::format("{}'{}'", words.empty() ? "" : ", ", word);
    }
    throw InvalidArgument(fmt::format("{} is {}; it must be one of {}", name, describe_value(name), words));
  }

  Precision precision() const {
    return choose<Precision>("precision", {{"double", Precision::full}, {"single", Precision::single}});
  }

 private:
  template <class T>
  static constexpr bool is_integer = std::is_integral_v<T> && !std::is_same_v<T, bool>;

  template <class T>
  static constexpr std::string_view expectation() {
    if (std::is_arithmetic_v<T>) return is_integer<T> ? "a whole number" : "a number";
    return std::is_convertible_v<T, std::string_view> ? "a string" : "a path";
  }

  /// Describes the argument for a message: its `repr`, or its type's name if that is too long.
  std::string describe_value(const char* name) const {
    const std::string text = nb::repr(given_[name]).c_str();
    return text.size() <= 60 ? text : nb::inst_name(given_[name]).c_str();
  }

  const nb::kwargs& given_;
};

/// Decodes UTF-8 into a Python string. Files may hold any bytes, so invalid ones become surrogate escapes, which can be
/// encoded back, as in Python's file names.
inline nb::object as_text(std::string_view bytes) {
  PyObject* text = PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "surrogateescape");
  if (!text) throw nb::python_error();
  return nb::steal(text);
}

/// Returns a flat NumPy array of `Element` that views `values`. The array holds `owner`, which must keep `values`
/// alive.
template <class Element, class T>
nb::object array_over(std::vector<T>& values, std::shared_ptr<void> owner) {
  values.reserve(1);  // NumPy would ignore the owner of a null pointer
  const nb::capsule keeper(new std::shared_ptr<void>(std::move(owner)),
                           [](void* kept) noexcept { delete static_cast<std::shared_ptr<void>*>(kept); });
  return nb::cast(
      nb::ndarray<nb::numpy, Element>(values.data(), {values.size() * sizeof(T) / sizeof(Element)}, keeper));
}

/// Moves `values` into a flat NumPy array of `Element`.
template <class Element, class T>
nb::object as_array(std::vector<T> values) {
  const auto owned = std::make_shared<std::vector<T>>(std::move(values));
  return array_over<Element>(*owned, owned);
}

}  // namespace yoke::python
