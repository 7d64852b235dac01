#pragma once

// Values on their way between the languages.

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

#include "parts.hpp"
#include "yoke/error.hpp"
#include "yoke/precision.hpp"

namespace yoke::python {

using Path = std::filesystem::path;

/// Keyword arguments, whose mistakes are reported under the names that the user gave them.
class Keywords {
 public:
  explicit Keywords(const nb::kwargs& given) : given_(given) {}

  template <class T>
  T get(const char* name, std::string_view expected = expectation<T>()) const {
    nb::object given = given_[name];
    if constexpr (is_count<T>) {
      // As in steps=1e6, or Biopython's scores.
      if (PyFloat_Check(given.ptr()) && nb::cast<bool>(given.attr("is_integer")())) given = nb::int_(given);
    }
    T value{};
    if (nb::try_cast(given, value)) return value;
    if (is_count<T> && PyIndex_Check(given.ptr()) != 0) {
      throw InvalidArgument(fmt::format("{} is {}, which is out of range", name, shown(name)));
    }
    throw nb::type_error(fmt::format("{} must be {}, not {}", name, expected, shown(name)).c_str());
  }

  /// `None` leaves the default.
  template <class T>
  void read(const char* name, T& destination, std::string_view expected = expectation<T>()) const {
    if (is_given(name)) destination = get<T>(name, expected);
  }
  template <class T>
  void read(const char* name, std::optional<T>& destination) const {
    if (is_given(name)) destination = get<T>(name);
  }

  bool is_given(const char* name) const { return given_.contains(name) && !nb::handle(given_[name]).is_none(); }

  template <class T>
  T choose(const char* name, std::initializer_list<std::pair<std::string_view, T>> choices) const {
    std::string words;
    for (const auto& [word, value] : choices) {
      if (nb::handle(given_[name]).equal(nb::str(word.data(), word.size()))) return value;
      words += fmt::format("{}'{}'", words.empty() ? "" : ", ", word);
    }
    throw InvalidArgument(fmt::format("{} is {}; it must be one of {}", name, shown(name), words));
  }

  Precision precision() const {
    return choose<Precision>("precision", {{"double", Precision::full}, {"single", Precision::single}});
  }

 private:
  template <class T>
  static constexpr bool is_count = std::is_integral_v<T> && !std::is_same_v<T, bool>;

  template <class T>
  static constexpr std::string_view expectation() {
    if (std::is_arithmetic_v<T>) return is_count<T> ? "a whole number" : "a number";
    return std::is_convertible_v<T, std::string_view> ? "a string" : "a path";
  }

  std::string shown(const char* name) const {
    const std::string text = nb::repr(given_[name]).c_str();
    return text.size() <= 60 ? text : nb::inst_name(given_[name]).c_str();
  }

  const nb::kwargs& given_;
};

/// Files may hold any bytes. As with Python's file names, those that are not UTF-8 can be encoded back.
inline nb::object as_text(std::string_view bytes) {
  PyObject* text = PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "surrogateescape");
  if (!text) throw nb::python_error();
  return nb::steal(text);
}

/// A flat NumPy array of `Element`s over a vector that `owner` keeps.
template <class Element, class T>
nb::object array_over(std::vector<T>& values, std::shared_ptr<void> owner) {
  values.reserve(1);  // NumPy would ignore the owner of a null pointer
  const nb::capsule keeper(new std::shared_ptr<void>(std::move(owner)),
                           [](void* kept) noexcept { delete static_cast<std::shared_ptr<void>*>(kept); });
  return nb::cast(
      nb::ndarray<nb::numpy, Element>(values.data(), {values.size() * sizeof(T) / sizeof(Element)}, keeper));
}

template <class Element, class T>
nb::object as_array(std::vector<T> values) {
  const auto owned = std::make_shared<std::vector<T>>(std::move(values));
  return array_over<Element>(*owned, owned);
}

}  // namespace yoke::python
