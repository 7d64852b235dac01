#include "support/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "support/flags.hpp"
#include "support/signals.hpp"

namespace yoke::cli {
namespace {

namespace fs = std::filesystem;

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

OutputFile::OutputFile(const std::string& path, Errors errors)
    : name_(path == "-" ? "standard output" : path), errors_(errors) {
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
  constexpr std::size_t max_stem_bytes = 200;  // a name has at most 255
  temporary_ =
      destination.parent_path() /
      fmt::format("{}.{:08x}.part", destination.filename().string().substr(0, max_stem_bytes), std::random_device()());
  // A nameless file can be given a name only through /proc.
  if (access("/proc/self/fd", X_OK) == 0)
    descriptor_ = ::open(destination.parent_path().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
  if (descriptor_ < 0) {
    cleanup_slot_ = &remove_on_signal(temporary_.c_str());
    descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0) *cleanup_slot_ = nullptr;
  }
  if (descriptor_ >= 0 && replaces) fchmod(descriptor_, replaced.st_mode);
}

OutputFile::~OutputFile() {
  close(descriptor_);
  if (!cleanup_slot_) return;
  unlink(temporary_.c_str());
  *cleanup_slot_ = nullptr;
}

bool OutputFile::is_terminal() const { return isatty(descriptor_) == 1; }

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty() && write_error_ == 0) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
    if (written >= 0 || errno == EINTR) continue;
    write_error_ = errno;
    if (errors_ == Errors::at_once) fail();
    // The other outputs may need the room.
    if (!destination_.empty() && ftruncate(descriptor_, 0) != 0) return;
  }
}

bool OutputFile::link_to(const std::string& path) const {
  return linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", descriptor_).c_str(), AT_FDCWD, path.c_str(),
                AT_SYMLINK_FOLLOW) == 0;
}

void OutputFile::commit() {
  if (write_error_ != 0) fail(write_error_);
  if (destination_.empty()) return;
  if (fsync(descriptor_) != 0) fail();
  if (!cleanup_slot_) {
    if (link_to(destination_)) return;
    // A link cannot replace a file, so the new one has the temporary name for a moment.
    cleanup_slot_ = &remove_on_signal(temporary_.c_str());
    if (!link_to(temporary_)) fail();
  }
  if (rename(temporary_.c_str(), destination_.c_str()) != 0) fail();
  *std::exchange(cleanup_slot_, nullptr) = nullptr;
}

void OutputFile::fail(int error) const {
  throw IoError(fmt::format("cannot write to {}: {}", name_, std::generic_category().message(error)));
}

void OutputErrors::attempt(const std::function<void()>& write) {
  constexpr std::size_t max_messages = 10;
  try {
    write();
  } catch (const IoError& error) {
    if (messages_.size() < max_messages) messages_.emplace_back(error.what());
  }
}

void OutputErrors::throw_if_any() const {
  if (!messages_.empty()) throw IoError(fmt::format("{}", fmt::join(messages_, "; ")));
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
