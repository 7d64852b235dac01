#include "instance_table.hpp"

#include <cstdio>
#include <mutex>
#include <unordered_map>

namespace yoke::beagle {
namespace {

/// All live instances, by number. Numbers are never reused.
struct InstanceTable {
  std::mutex mutex;
  std::unordered_map<int, std::shared_ptr<InstanceEntry>> entries;
  int next_number = 0;
};

InstanceTable& table() {
  static InstanceTable& instances = *new InstanceTable;  // leaked, because Java threads may still be calling at exit
  return instances;
}

}  // namespace

int add_entry(std::shared_ptr<InstanceEntry> entry) {
  const std::lock_guard lock(table().mutex);
  table().entries.emplace(table().next_number, std::move(entry));
  return table().next_number++;
}

std::shared_ptr<InstanceEntry> find_entry(int number) {
  const std::lock_guard lock(table().mutex);
  const auto found = table().entries.find(number);
  return found == table().entries.end() ? nullptr : found->second;
}

bool remove_entry(int number) {
  const std::lock_guard lock(table().mutex);
  return table().entries.erase(number) > 0;
}

void remove_all_entries() {
  const std::lock_guard lock(table().mutex);
  table().entries.clear();
}

int current_status() noexcept {
  const auto report = [](const std::exception& error, int code) {
    std::fprintf(stderr, "yoke, in place of BEAGLE: %s\n", error.what());
    return code;
  };
  try {
    throw;
  } catch (const NoResource& error) {
    return report(error, status::no_resource);
  } catch (const InvalidArgument& error) {
    return report(error, status::out_of_range);
  } catch (const OutOfMemory& error) {
    return report(error, status::out_of_memory);
  } catch (const std::bad_alloc& error) {
    return report(error, status::out_of_memory);
  } catch (const std::exception& error) {
    return report(error, status::general_error);
  }
}

}  // namespace yoke::beagle
