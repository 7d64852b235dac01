#include "yoke/dvmh/gpu.hpp"
