// The declaration that the plugin and its clients share.
#pragma once

#include <yoke/kernel.hpp>

/// Returns one element: the dot product of two arrays.
inline constexpr yoke::Kernel<yoke::In<double>, yoke::In<double>, yoke::Result<double>> dot{"demo.dot"};
