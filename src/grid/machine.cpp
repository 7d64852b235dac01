#include "yoke/grid/machine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <sstream>

#include "core/affinity.hpp"
#include "core/failure.hpp"
#include "grid/site.hpp"
#include "grid/team_device.hpp"
#include "pool/rank_devices.hpp"
#include "text/numbers.hpp"
#include "yoke/grid/array.hpp"

namespace yoke::grid {
namespace {

using detail::Site;
using Among = wire::MpiWorld::Among;

std::string environment(const char* name) {
  const char* value = secure_getenv(name);
  return value ? value : "";
}

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

std::vector<double> rank_weights_of_environment() {
  std::string list = environment("YOKE_RANK_WEIGHTS");
  std::ranges::replace(list, ',', ' ');
  std::vector<double> weights;
  for (const std::string& word : words_of(list)) {
    const std::optional<double> weight = parse_number<double>(word);
    if (!weight) throw InvalidArgument(fmt::format("YOKE_RANK_WEIGHTS: '{}' is not a number", word));
    weights.push_back(*weight);
  }
  return weights;
}

bool environment_asks_to_measure() {
  const std::string choice = environment("YOKE_WEIGHTS");
  if (choice.empty() || choice == "given" || choice == "measured") return choice == "measured";
  throw InvalidArgument(fmt::format("YOKE_WEIGHTS is '{}'; it must be given or measured", choice));
}

std::vector<double> as_shares(std::span<const double> weights) {
  for (const double weight : weights) {
    if (std::isfinite(weight) && weight >= 0) continue;
    throw InvalidArgument(fmt::format("a weight is {}; it must be finite and not negative", weight));
  }
  const double greatest = weights.empty() ? 0 : std::ranges::max(weights);
  if (greatest == 0) throw InvalidArgument("no device has a weight above 0");
  std::vector<double> shares(weights.begin(), weights.end());
  for (double& share : shares) share /= greatest;  // so that their sum is finite
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= total;
  return shares;
}

/// Scales each rank's devices so that they add up to its weight.
void apply_rank_weights(const Site& site, std::span<const double> rank_weights, std::span<double> weights) {
  if (rank_weights.empty()) return;
  if (rank_weights.size() != site.ranks()) {
    throw InvalidArgument(fmt::format("there are {} rank weights for {} rank{}", rank_weights.size(), site.ranks(),
                                      site.ranks() == 1 ? "" : "s"));
  }
  const std::vector<double> rank_shares = as_shares(rank_weights);
  for (unsigned rank = 0; rank < site.ranks(); ++rank) {
    const auto own = weights.subspan(site.first_parts[rank], site.first_parts[rank + 1] - site.first_parts[rank]);
    const double total = std::accumulate(own.begin(), own.end(), 0.0);
    for (double& weight : own) weight = weight / total * rank_shares[rank];
  }
}

std::vector<Pool::Member> members_of(const Pool& pool) {
  std::vector<Pool::Member> members;
  for (const Device& device : pool.devices()) {
    members.push_back({device, pool.weights().empty() ? 1 : pool.weights()[members.size()]});
  }
  return members;
}

std::vector<Pool::Member> open_devices(const Site& site, const MachineOptions& options, const pool::CoreMasks& masks) {
  std::vector<std::string> specs = options.devices.empty() ? words_of(environment("YOKE_DEVICES")) : options.devices;
  if (specs.empty()) specs = {"cpu"};
  DeviceOptions device = options.device;
  register_kernels(device.kernels);
  if (!site.world) return members_of(open_pool(specs, device));
  auto [members, servers] = pool::open_rank_devices(specs, device, {masks, site.rank == 0, pool::Pinning::none});
  members.insert(members.end(), servers.begin(), servers.end());
  return members.empty() ? members : members_of(Pool(members));  // which checks the weights
}

std::vector<double> take_members(Site& site, const std::vector<Pool::Member>& members) {
  std::vector<double> weights;
  for (const Pool::Member& member : members) {
    site.devices.push_back(member.device);
    weights.push_back(*member.weight);
  }
  const std::string check = environment("YOKE_GRID_CHECK");
  site.checks_every_loop = !check.empty() && check != "0";
  return weights;
}

std::shared_ptr<Site> site_in(std::unique_ptr<wire::MpiWorld> world) {
  auto site = std::make_shared<Site>();
  site->rank = world ? world->rank() : 0;
  site->world = std::move(world);
  return site;
}

/// Grid programs mostly wait for memory.
double copying_speed(const Machine& alone) {
  const std::size_t bytes = std::min(alone.devices()[0].info().memory_bytes / 4, std::size_t{64} << 20);
  const Layout<2> layout(alone, {64, static_cast<Index>(bytes / 64)});
  const Array<std::byte, 2> source(layout);
  const Array<std::byte, 2> destination(layout);
  source.assign(destination);  // untouched memory would read as one page
  std::chrono::duration<double> least = std::chrono::hours(1);
  for (int round = 0; round < 4; ++round) {
    const auto start = std::chrono::steady_clock::now();
    destination.assign(source);
    destination.wait();
    least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
  }
  return static_cast<double>(bytes) / least.count();
}

template <class Coded>
struct Shared : Coded, SharedError {
  Shared(const std::string& message, unsigned own_rank) : Coded(message), SharedError{own_rank} {}
};

template <class... Coded>
[[noreturn]] void raise_shared(ErrorCode code, const std::string& message, unsigned rank) {
  ((Coded("").code() == code ? throw Shared<Coded>(message, rank) : void()), ...);
  throw Shared<TaskFailed>(message, rank);
}

}  // namespace

Machine::Machine(const MachineOptions& options)
    : Machine(site_in(wire::launched_by_mpi() ? wire::join_mpi_world({wire::MpiJoining::Use::messages}) : nullptr),
              options) {}

Machine detail::adopt_communicator(int fortran_handle, const MachineOptions& options) {
  return {site_in(wire::join_mpi_world({wire::MpiJoining::Use::messages, fortran_handle})), options};
}

Machine::Machine(std::shared_ptr<Site> site, const MachineOptions& options) : site_(std::move(site)) {
  pool::CoreMasks masks;
  if (site_->world) masks = site_->world->gather(Among::this_machine, yoke::detail::allowed_cores());
  std::vector<double> weights;
  std::vector<double> rank_weights;
  bool measures = false;
  together([&] {
    weights = take_members(*site_, open_devices(*site_, options, masks));
    rank_weights = options.rank_weights.empty() ? rank_weights_of_environment() : options.rank_weights;
    measures = environment_asks_to_measure();
  });
  // A launcher need not pass the environment to every rank, so rank 0 decides.
  if (site_->world) rank_weights = site_->world->gather(Among::all, rank_weights).lists[0];
  const std::vector<int> choices = gather<int>({measures ? 1 : 0, site_->checks_every_loop ? 1 : 0});
  site_->checks_every_loop = choices[1] != 0;

  const std::vector<std::size_t> counts = gather<std::size_t>({weights.size()});
  weights = gather(weights);
  together([&] {
    site_->number_parts(counts);
    apply_rank_weights(*site_, rank_weights, weights);
    shares_ = as_shares(weights);
  });
  if (choices[0] != 0) shares_ = measured(copying_speed).shares_;
}

Machine::Machine(const Pool& pool)
    : site_(site_in(nullptr)), shares_(as_shares(take_members(*site_, members_of(pool)))) {
  site_->number_parts(std::array{shares_.size()});
}

Machine::Machine(Team& team) : Machine(Pool(detail::device_within(team))) {}

unsigned Machine::rank() const { return site_->rank; }
unsigned Machine::ranks() const { return site_->ranks(); }
std::span<const Device> Machine::devices() const { return site_->devices; }

Machine Machine::weighted(std::span<const double> weights) const {
  if (weights.size() != shares_.size()) {
    throw InvalidArgument(fmt::format("there are {} weights for {} devices", weights.size(), shares_.size()));
  }
  Machine changed = *this;
  changed.shares_ = as_shares(weights);
  return changed;
}

Machine Machine::measured(const std::function<double(const Machine&)>& speed) const {
  std::vector<double> speeds;
  together([&] {
    for (const Device& device : devices()) speeds.push_back(speed(Machine(Pool(device))));
  });
  return weighted(gather(speeds));
}

std::vector<std::byte> Machine::gather_bytes(std::span<const std::byte> bytes) const {
  if (!site_->world) return {bytes.begin(), bytes.end()};
  std::vector<std::byte> all;
  for (const std::vector<std::byte>& list : site_->world->gather_bytes(Among::all, bytes).lists) {
    all.insert(all.end(), list.begin(), list.end());
  }
  return all;
}

void Machine::together(const std::function<void()>& step) const {
  if (!site_->world) return step();
  std::vector<char> report;  // an error's code and then its text
  const auto fail = [&](ErrorCode code, std::string_view text) {
    report.assign(text.begin(), text.end());
    report.insert(report.begin(), static_cast<char>(code));
  };
  try {
    step();
  } catch (const SharedError&) {
    throw;
  } catch (const Error& error) {
    fail(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    fail(ErrorCode::out_of_memory, "the system is out of memory");
  } catch (const std::exception& error) {
    fail(ErrorCode::task_failed, error.what());
  }
  const std::vector<std::vector<char>> reports = site_->world->gather(Among::all, report).lists;
  for (std::size_t rank = 0; rank < reports.size(); ++rank) {
    if (reports[rank].empty()) continue;
    const std::string text(reports[rank].begin() + 1, reports[rank].end());
    raise_shared<InvalidArgument, InvalidOperation, OutOfMemory, Cancelled, BadInput, IoError, DeviceLost>(
        static_cast<ErrorCode>(reports[rank][0]), rank == 0 ? text : fmt::format("rank {}: {}", rank, text),
        site_->rank);
  }
}

}  // namespace yoke::grid
