#pragma once

// Arrays that are spread over ranks and devices, and parallel loops on them. Link `yoke::grid`.

#include "yoke/grid/array.hpp"
#include "yoke/grid/box.hpp"
#include "yoke/grid/layout.hpp"
#include "yoke/grid/lines.hpp"
#include "yoke/grid/loop.hpp"
#include "yoke/grid/machine.hpp"
#include "yoke/grid/reduction.hpp"
#include "yoke/grid/view.hpp"
