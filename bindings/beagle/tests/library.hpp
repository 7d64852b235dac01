#pragma once

#include <dlfcn.h>
#include <libhmsbeagle/beagle.h>

#include <stdexcept>
#include <string>

// Debian's header is that of version 3. These are the functions that version 4 adds.
// NOLINTBEGIN(readability-identifier-naming)
int beagleAddTransitionMatrices(int, const int*, const int*, const int*, int);
int beagleTransposeTransitionMatrices(int, const int*, const int*, int);
int beagleUpdateTransitionMatricesWithModelCategories(int, int*, const int*, const int*, const int*, const double*,
                                                      int);
int beagleSetDifferentialMatrix(int, int, const double*);
int beagleSetRootPrePartials(int, const int*, const int*, int);
int beagleUpdatePrePartials(int, const BeagleOperation*, int, int);
int beagleCalculateEdgeDerivatives(int, const int*, const int*, const int*, const int*, int, double*, double*, double*);
int beagleCalculateCrossProductDerivative(int, const int*, const int*, const int*, const int*, const double*, int,
                                          double*, double*);
// NOLINTEND(readability-identifier-naming)

/// Looks up the function `beagle<name>` in a `Library`, with the type that BEAGLE's own header declares for it.
#define YOKE_BEAGLE(library, name) reinterpret_cast<decltype(&beagle##name)>((library).find("beagle" #name))

namespace yoke::beagle {

/// BEAGLE or the drop-in, loaded with `dlopen` so that one process can use both.
class Library {
 public:
  static const Library& original() {
    static const Library library(YOKE_SYSTEM_BEAGLE);
    return library;
  }
  static const Library& drop_in() {
    original();  // Both have the same soname. Loading BEAGLE first makes its plugins link to it, not to the drop-in.
    static const Library library(YOKE_DROP_IN);
    return library;
  }

  void* find(const char* name) const { return dlsym(handle_, name); }

 private:
  explicit Library(const std::string& path) : handle_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (!handle_) throw std::runtime_error("cannot load " + path);
  }

  void* handle_;
};

}  // namespace yoke::beagle
