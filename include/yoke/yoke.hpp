#pragma once

// Includes the whole runtime API. For distributed arrays, include `yoke/grid.hpp`.

#include "yoke/buffer.hpp"
#include "yoke/cluster.hpp"
#include "yoke/device.hpp"
#include "yoke/error.hpp"
#include "yoke/event.hpp"
#include "yoke/kernel.hpp"
#include "yoke/plan.hpp"
#include "yoke/plugin.hpp"
#include "yoke/pool.hpp"
#include "yoke/precision.hpp"
#include "yoke/queue.hpp"
#include "yoke/registry.hpp"
#include "yoke/server.hpp"
#include "yoke/sink.hpp"
#include "yoke/task.hpp"
#include "yoke/team.hpp"
#include "yoke/trace.hpp"
#include "yoke/units.hpp"
