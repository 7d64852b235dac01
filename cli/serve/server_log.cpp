#include "serve/server_log.hpp"

#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <thread>

namespace yoke::cli {

ServerLog::ServerLog(bool quiet)
    : writer_(std::make_shared<spdlog::details::thread_pool>(8192, 1)),
      logger_(std::make_shared<spdlog::async_logger>("yoke serve", std::make_shared<spdlog::sinks::stderr_sink_mt>(),
                                                     writer_, spdlog::async_overflow_policy::overrun_oldest)) {
  logger_->set_pattern("%Y-%m-%d %T.%e %l: %v");
  logger_->set_level(quiet ? spdlog::level::warn : spdlog::level::info);
}

bool ServerLog::flush() const {
  // The writer takes this request from the queue only after it has written every earlier line.
  logger_->flush();
  for (int waits = 0; waits < 1000 && writer_->queue_size() > 0; ++waits)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return writer_->queue_size() == 0;
}

}  // namespace yoke::cli
