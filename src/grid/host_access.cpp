// Elements between the host and an array.

#include <fmt/format.h>

#include <deque>

#include "grid/storage.hpp"

namespace yoke::grid::detail {
namespace {

/// Bounds what a device, or the host, needs beside the array and the caller's values.
constexpr std::size_t piece_bytes = std::size_t{4} << 20;
constexpr std::size_t pieces_in_flight = 4;

template <class Take>
void for_each_piece(const Box4& box, std::size_t element_bytes, const Take& take) {
  if (box.empty()) return;
  if (box.size() == 1 || box.size() * element_bytes <= piece_bytes) return take(box);
  std::size_t axis = 0;
  while (box.extent(axis) == 1) ++axis;
  const Index middle = box.begin[axis] + box.extent(axis) / 2;
  for_each_piece(box.with(axis, box.begin[axis], middle), element_bytes, take);
  for_each_piece(box.with(axis, middle, box.end[axis]), element_bytes, take);
}

/// Every rank goes through the pieces of all parts in one order, so none waits for a rank that waits for it.
class Reading {
 public:
  Reading(const Storage& array, const Box4& box, std::optional<unsigned> rank, std::span<std::byte> values)
      : array_(array), site_(array.site()), box_(box), rank_(rank), values_(values) {}

  void fetch(std::size_t part, const Box4& piece) {
    if (!site_.is_local(part) && !wants(site_.rank)) return;
    const std::size_t element_bytes = array_.element.element_bytes;
    Fetch& fetch = pending_.emplace_back(Fetch{part, piece, std::make_shared<Parcel>(piece.size() * element_bytes)});
    if (site_.is_local(part)) {
      const BoxCopy packing = copy_between({array_.held[part], piece}, {piece, piece}, element_bytes);
      fetch.packed = site_.submit(site_.device_of(part), pack_call({packing}, array_.bytes_of(part), fetch.parcel));
    }
    finish(pieces_in_flight);
  }

  void finish(std::size_t leaving = 0) {
    for (; pending_.size() > leaving; pending_.pop_front()) {
      const Fetch& fetch = pending_.front();
      fetch.packed ? share(fetch) : receive(fetch);
      if (!wants(site_.rank)) continue;
      copy_on_host(copy_between({fetch.piece, fetch.piece}, {box_, fetch.piece}, array_.element.element_bytes),
                   fetch.parcel->bytes().data(), values_.data());
    }
  }

 private:
  struct Fetch {
    std::size_t part;
    Box4 piece;
    std::shared_ptr<Parcel> parcel;
    std::optional<Event> packed;
  };

  bool wants(unsigned rank) const { return !rank_ || *rank_ == rank; }

  void share(const Fetch& fetch) const {
    fetch.packed->wait();
    std::vector<std::unique_ptr<wire::MpiMessage>> messages;
    for (unsigned rank = 0; rank < site_.ranks(); ++rank) {
      if (rank == site_.rank || !wants(rank)) continue;
      messages.push_back(site_.world->send(rank, 0, fetch.parcel->bytes(), fetch.parcel));
    }
    for (const auto& message : messages) message->wait();
  }

  void receive(const Fetch& fetch) const {
    site_.world->receive(site_.rank_of[fetch.part], 0, fetch.parcel->bytes(), fetch.parcel)->wait();
  }

  const Storage& array_;
  const Site& site_;
  Box4 box_;
  std::optional<unsigned> rank_;
  std::span<std::byte> values_;
  std::deque<Fetch> pending_;
};

}  // namespace

void write(const Storage& array, const Box4& box, std::span<const std::byte> values) {
  array.split->check_within(box, "the box to write");
  const std::size_t element_bytes = array.element.element_bytes;
  if (values.size() / element_bytes != static_cast<std::size_t>(box.size())) {
    throw InvalidArgument(fmt::format("the box to write has {} elements, but {} values are given", box.size(),
                                      values.size() / element_bytes));
  }
  for (const ErasedPart& part : parts_of(array)) {
    for_each_piece(part.owned & box, element_bytes, [&](const Box4& piece) {
      const auto parcel = std::make_shared<Parcel>(piece.size() * element_bytes);
      copy_on_host(copy_between({box, piece}, {piece, piece}, element_bytes), values.data(), parcel->bytes().data());
      const BoxCopy unpacking = copy_between({piece, piece}, {part.held, piece}, element_bytes);
      array.site().submit(part.device, unpack_call({unpacking}, parcel, part.bytes));
    });
  }
}

void read(const Storage& array, const Box4& box, std::optional<unsigned> rank, yoke::detail::ResultStorage& values) {
  const Split& split = *array.split;
  split.check_within(box, "the box to read");
  if (rank >= split.site().ranks()) {
    throw InvalidArgument(fmt::format("a machine of {} ranks has no rank {}", split.site().ranks(), *rank));
  }
  const std::size_t element_bytes = array.element.element_bytes;
  const bool gets_them = !rank || *rank == split.site().rank;
  Reading reading(array, box, rank, values.resize(gets_them ? box.size() * element_bytes : 0));
  for (std::size_t part = 0; part < split.portions.size(); ++part) {
    if (!split.portions[part].primary) continue;
    for_each_piece(split.portions[part].owned & box, element_bytes,
                   [&](const Box4& piece) { reading.fetch(part, piece); });
  }
  reading.finish();
}

}  // namespace yoke::grid::detail
