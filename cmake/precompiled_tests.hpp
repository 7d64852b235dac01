// The headers that most tests include. See precompiled.cmake.

#include <gmock/gmock.h>

#include <future>
#include <nlohmann/json.hpp>

#include "precompiled_common.hpp"
