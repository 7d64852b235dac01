#pragma once

#include <htslib/sam.h>

#include <memory>
#include <string>

#include "yoke/align/writer.hpp"

namespace yoke::align {

/// A SAM or BAM stream on a duplicate of the caller's descriptor. Every call throws `IoError` if writing fails.
///
/// Without `finish`, buffered records are dropped and a BAM gets no end-of-file block, so readers see it as truncated.
class SamFile {
 public:
  SamFile(int descriptor, std::string destination, Format format, const std::string& header_text);

  void write(const bam1_t& record);
  void finish();

 private:
  struct Abandon {
    int descriptor;
    void operator()(htsFile* file) const;
  };

  std::string destination_;
  std::unique_ptr<sam_hdr_t, decltype(&sam_hdr_destroy)> header_;
  std::unique_ptr<htsFile, Abandon> file_;
};

}  // namespace yoke::align
