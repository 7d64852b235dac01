#pragma once

// Arrays that are distributed over MPI ranks and devices, and parallel loops on them. Link `yoke::grid`.
//
// A `Machine` is the set of devices, a `Layout` says which of them owns which points, an `Array` holds elements at
// those points, and a `Loop` or `Lines` computes on arrays. docs/grid.md is the guide.

#include "yoke/grid/array.hpp"
#include "yoke/grid/box.hpp"
#include "yoke/grid/chain.hpp"
#include "yoke/grid/layout.hpp"
#include "yoke/grid/lines.hpp"
#include "yoke/grid/loop.hpp"
#include "yoke/grid/machine.hpp"
#include "yoke/grid/reduction.hpp"
#include "yoke/grid/staged.hpp"
#include "yoke/grid/view.hpp"
