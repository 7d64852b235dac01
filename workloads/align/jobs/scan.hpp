#pragma once

#include <optional>

#include "jobs/targets.hpp"

namespace yoke::align {

/// Scores every query against every target, a block of queries at a time. With `top`, it delivers each query's best,
/// traced unless the options ask for scores only. Without, it delivers all scores, untraced.
void scan(const Setup& setup, const Targets& targets, SequenceSource& queries, std::optional<std::size_t> top,
          const HitSink& sink);

}  // namespace yoke::align
