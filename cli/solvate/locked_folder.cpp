#include "solvate/locked_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include "support/flags.hpp"

namespace yoke::cli {
namespace {

std::string create_folder(std::string path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw IoError(fmt::format("cannot make the folder {}: {}", path, error.message()));
  return path;
}

}  // namespace

FileHandle::FileHandle(std::string path, int flags)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  require(descriptor_ >= 0);
}

FileHandle::~FileHandle() { close(descriptor_); }

void FileHandle::write_at(std::uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    require(written >= 0);
    bytes.remove_prefix(static_cast<std::size_t>(written));
    offset += static_cast<std::uint64_t>(written);
  }
}

void FileHandle::require(bool succeeded) const {
  if (!succeeded) throw IoError(fmt::format("cannot write to {}: {}", path_, std::generic_category().message(errno)));
}

LockedFolder::LockedFolder(const std::string& path) : path_(create_folder(path)), lock_(path, O_RDONLY | O_DIRECTORY) {
  // Some cluster file systems do not support locks and fail with other errors. The run then proceeds without a lock.
  if (flock(lock_.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw IoError(fmt::format("another run is using {}", path));
  }
}

bool LockedFolder::resume_or_clear(bool overwrites, const std::function<void(const std::string& path)>& resume,
                                   const std::function<bool(const std::string& name)>& is_result) const {
  if (!overwrites && std::filesystem::exists(path_ / checkpoint_name)) {
    try {
      resume(path_ / checkpoint_name);
    } catch (const InvalidArgument& error) {
      throw UsageError(fmt::format("{}; choose another folder, or add --overwrite", error.what()));
    }
    return true;
  }
  std::vector<std::filesystem::path> results;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(path_)) {
    if (is_result(file.filename())) results.push_back(file);
  }
  for (const std::filesystem::path& file : results) {
    if (!overwrites) {
      throw UsageError(fmt::format(
          "{} is there already, without a checkpoint; choose another folder, or add --overwrite", file.string()));
    }
    std::filesystem::remove(file);
  }
  return false;
}

void LockedFolder::write_file(std::string_view name, const std::function<void(const Sink&)>& write) const {
  OutputFile file(path_ / name);
  write(file.sink());
  file.commit();
}

std::vector<std::string> paths_in(const std::string& folder, std::span<const std::string_view> names) {
  std::vector<std::string> paths;
  for (const std::string_view name : names) paths.push_back(std::filesystem::path(folder) / name);
  return paths;
}

}  // namespace yoke::cli
