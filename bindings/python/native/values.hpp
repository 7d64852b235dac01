#pragma once

// Values on their way between the languages.

#include <fmt/core.h>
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

namespace yoke::python {

using Path = std::filesystem::path;

/// Keyword arguments, whose mistakes are reported under the names that the user gave them.
class Keywords {
 public:
  explicit Keywords(const nb::kwargs& given) : given_(given) {}

  template <class T>
  T get(const char* name) const {
    T value{};
    if (nb::try_cast(given_[name], value)) return value;
    throw nb::type_error(fmt::format("{} cannot be {}", name, shown(name)).c_str());
  }

  /// `None` leaves the default.
  template <class T>
  void read(const char* name, T& destination) const {
    if (is_given(name)) destination = get<T>(name);
  }

  bool is_given(const char* name) const { return !nb::handle(given_[name]).is_none(); }

  template <class T>
  T choose(const char* name, std::initializer_list<std::pair<std::string_view, T>> choices) const {
    std::string words;
    for (const auto& [word, value] : choices) {
      if (word == get<std::string_view>(name)) return value;
      words += fmt::format("{}'{}'", words.empty() ? "" : ", ", word);
    }
    throw InvalidArgument(fmt::format("{} is {}; it must be one of {}", name, shown(name), words));
  }

 private:
  std::string shown(const char* name) const { return nb::repr(given_[name]).c_str(); }

  const nb::kwargs& given_;
};

/// Files may hold any bytes. As with Python's file names, those that are not UTF-8 can be encoded back.
inline nb::object as_text(std::string_view bytes) {
  PyObject* text = PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "surrogateescape");
  if (!text) throw nb::python_error();
  return nb::steal(text);
}

/// A flat NumPy array of `Element`s, which takes over the vector.
template <class Element, class T>
nb::object as_array(std::vector<T> values) {
  values.reserve(1);  // NumPy would ignore the owner of a null pointer
  auto owned = std::make_unique<std::vector<T>>(std::move(values));
  const nb::capsule owner(owned.get(), [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
  std::vector<T>& kept = *owned.release();
  return nb::cast(nb::ndarray<nb::numpy, Element>(kept.data(), {kept.size() * sizeof(T) / sizeof(Element)}, owner));
}

}  // namespace yoke::python
