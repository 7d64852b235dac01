#pragma once

/// Marks a class or function that a shared library of yoke exports. All other symbols are hidden.
#define YOKE_API __attribute__((visibility("default")))
