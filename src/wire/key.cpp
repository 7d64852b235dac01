#include "wire/key.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <unistd.h>

#include <cstdlib>

#include "wire/descriptor.hpp"
#include "yoke/error.hpp"

namespace yoke::wire {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t min_key_bytes = 24;  // a file of 32 random bytes may lose a few to trimming
constexpr std::size_t max_key_bytes = 4096;

fs::path key_path(const std::string& file) {
  if (!file.empty()) return file;
  if (const char* folder = secure_getenv("XDG_CONFIG_HOME"); folder && *folder == '/')
    return fs::path(folder) / "yoke/key";
  if (const char* home = secure_getenv("HOME")) return fs::path(home) / ".config/yoke/key";
  throw IoError("HOME is not set, so there is no default key file; name one with --key-file");
}

/// Strips the byte order mark and surrounding whitespace, which an editor may add when a key is copied by hand.
std::string_view trimmed(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  constexpr std::string_view whitespace = " \t\r\n";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  text.remove_prefix(std::min(text.find_first_not_of(whitespace), text.size()));
  return text.substr(0, text.find_last_not_of(whitespace) + 1);
}

/// Writes a random key to a temporary file and hard-links it to `path`. If several servers start together on a shared
/// home folder, only the first link succeeds, so they all use the same key.
void create_key_file(const fs::path& path) {
  std::array<unsigned char, 32> random{};
  if (RAND_priv_bytes(random.data(), random.size()) != 1) throw IoError("the system gives no random bytes for a key");
  const std::string text = fmt::format("yoke-key-1:{:02x}\n", fmt::join(random, ""));

  const std::string action = "create the key file " + path.string();
  std::error_code shown_by_mkostemp;
  fs::create_directories(path.parent_path(), shown_by_mkostemp);
  std::string temporary_path = path.string() + ".XXXXXX";
  const Descriptor temporary(mkostemp(temporary_path.data(), O_CLOEXEC), action);  // its mode is 0600
  const bool installed = ::write(temporary.number(), text.data(), text.size()) == std::ssize(text) &&
                         fsync(temporary.number()) == 0 &&
                         (link(temporary_path.c_str(), path.c_str()) == 0 || errno == EEXIST);
  const int error = errno;
  unlink(temporary_path.c_str());
  errno = error;
  if (!installed) throw_errno(action);
}

}  // namespace

Key Key::read(const std::string& file) {
  Key key{key_path(file)};
  const std::string name = key.path.string();
  if (access(name.c_str(), F_OK) != 0 && errno == ENOENT) {
    throw IoError(fmt::format("there is no key file {}; copy the server's there, or name one with --key-file", name));
  }
  const std::string action = "read the key file " + name;
  const Descriptor input(::open(name.c_str(), O_RDONLY | O_CLOEXEC), action);
  std::string content(max_key_bytes + 1, '\0');
  const ssize_t size = ::read(input.number(), content.data(), content.size());
  if (size < 0) throw_errno(action);
  content.resize(size);

  const std::string_view text = trimmed(content);
  if (text.size() < min_key_bytes || content.size() > max_key_bytes) {
    throw IoError(fmt::format("{} is no key file: a key has {} to {} bytes", name, min_key_bytes, max_key_bytes));
  }
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), key.secret.data());
  return key;
}

Key Key::read_or_create(const std::string& file) {
  const fs::path path = key_path(file);
  if (access(path.c_str(), F_OK) != 0) create_key_file(path);
  Key key = read(path);
  if ((fs::status(path).permissions() & (fs::perms::others_read | fs::perms::others_write)) != fs::perms::none) {
    throw IoError(fmt::format("every user can open the key file {0}; run: chmod 600 {0}", path.string()));
  }
  return key;
}

}  // namespace yoke::wire
