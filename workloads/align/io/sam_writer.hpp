#pragma once

#include <memory>
#include <string>

#include "yoke/align/writer.hpp"

namespace yoke::align {

/// Implements `make_writer` for `Format::sam` and `Format::bam`.
std::unique_ptr<HitWriter> make_sam_writer(Sink sink, const WriterOptions& options);

}  // namespace yoke::align
