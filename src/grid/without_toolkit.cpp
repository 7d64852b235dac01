// Replaces copy.cu in a build without the CUDA toolkit.

#include "grid/box_copy.hpp"

decltype(yoke::grid::detail::copy_boxes_on_gpu) yoke::grid::detail::copy_boxes_on_gpu = nullptr;
