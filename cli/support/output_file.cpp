#include "support/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <random>

#include "support/flags.hpp"

namespace yoke::cli {
namespace {

namespace fs = std::filesystem;

/// The temporary files that the signal handler removes. A free slot is null.
std::array<std::atomic<const char*>, 16> temporary_paths;

void remove_temporaries_and_die(int signal) {
  for (const std::atomic<const char*>& slot : temporary_paths) {
    if (const char* path = slot.load()) unlink(path);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// Arranges for `path` to be removed if a signal kills the process. Setting the returned slot to null cancels that.
std::atomic<const char*>& remove_on_signal(const char* path) {
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ}) {
    // A signal that was ignored stays ignored, as nohup and a script's background jobs require.
    if (std::signal(signal, remove_temporaries_and_die) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  for (std::atomic<const char*>& slot : temporary_paths) {
    if (const char* unused = nullptr; slot.compare_exchange_strong(unused, path)) return slot;
  }
  throw std::logic_error("too many output files are open");
}

/// Whether `path` cannot be replaced by a rename: a pipe, a device, or an inherited descriptor such as /dev/stdout.
bool is_written_directly(const std::string& path) {
  struct stat status {};
  return path == "/dev/stdout" || path == "/dev/stderr" || path.starts_with("/dev/fd/") ||
         (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode));
}

/// Resolves symbolic links, even to a file that does not exist yet, so that the rename replaces the target and not the
/// link.
fs::path real_path(const std::string& path) {
  std::error_code error;
  fs::path real = fs::absolute(path, error);
  for (int links = 0; links < MAXSYMLINKS && fs::is_symlink(real, error); ++links) {
    real = real.parent_path() / fs::read_symlink(real, error);
  }
  real = fs::weakly_canonical(real, error);
  return error ? fs::path(path) : real;
}

}  // namespace

OutputFile::OutputFile(const std::string& path) : name_(path == "-" ? "standard output" : path) {
  if (path == "-") {
    descriptor_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  } else if (is_written_directly(path)) {
    descriptor_ = ::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  } else {
    create_temporary(path);
  }
  if (descriptor_ < 0) fail();
}

void OutputFile::create_temporary(const std::string& path) {
  const fs::path destination = real_path(path);
  struct stat replaced {};
  const bool replaces = stat(path.c_str(), &replaced) == 0;
  if (replaces ? access(path.c_str(), W_OK) != 0 : errno != ENOENT || !destination.has_filename()) fail();

  destination_ = destination;
  temporary_ = destination.parent_path() / fmt::format(".yoke-{:08x}.part", std::random_device()());
  cleanup_slot_ = &remove_on_signal(temporary_.c_str());
  descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) *cleanup_slot_ = nullptr;
  if (descriptor_ >= 0 && replaces) fchmod(descriptor_, replaced.st_mode);
}

OutputFile::~OutputFile() {
  close(descriptor_);
  if (!cleanup_slot_) return;
  unlink(temporary_.c_str());
  *cleanup_slot_ = nullptr;
}

bool OutputFile::is_terminal() const { return isatty(descriptor_) == 1; }

void OutputFile::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void OutputFile::commit() {
  if (!cleanup_slot_) return;
  if (fsync(descriptor_) != 0 || rename(temporary_.c_str(), destination_.c_str()) != 0) fail();
  *std::exchange(cleanup_slot_, nullptr) = nullptr;
}

void OutputFile::fail() const {
  throw IoError(fmt::format("cannot write to {}: {}", name_, std::generic_category().message(errno)));
}

void check_distinct(std::span<const std::string> outputs, std::span<const std::string> inputs) {
  const auto names_a_file = [](const std::string& path) { return !path.empty() && path != "-"; };
  std::vector<fs::path> taken;
  for (const std::string& input : inputs) {
    if (names_a_file(input)) taken.push_back(real_path(input));
  }
  for (const std::string& output : outputs) {
    if (!names_a_file(output) || is_written_directly(output)) continue;
    if (std::ranges::find(taken, real_path(output)) != taken.end()) {
      throw UsageError(fmt::format("writing {} would replace another file of this run; choose another name", output));
    }
    taken.push_back(real_path(output));
  }
}

}  // namespace yoke::cli
