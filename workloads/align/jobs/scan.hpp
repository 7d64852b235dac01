#pragma once

#include <optional>

#include "jobs/targets.hpp"

namespace yoke::align {

/// Scores every query against every target, one block of queries at a time.
///
/// With `top`, it delivers that many best hits for each query, with traceback unless the options ask for scores only.
/// Without `top`, it delivers every score, and the options must ask for scores only.
void scan(const Setup& setup, const Targets& targets, SequenceSource& queries, std::optional<std::size_t> top,
          const HitSink& sink);

}  // namespace yoke::align
