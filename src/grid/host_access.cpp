// Implements `Array::read` and `Array::write`, which move elements between the host and the devices in bounded pieces.

#include <fmt/format.h>

#include <deque>

#include "grid/storage.hpp"

namespace yoke::grid::detail {
namespace {

/// These limit the temporary memory that a device or the host needs, beyond the array and the caller's values.
constexpr std::size_t piece_bytes = std::size_t{4} << 20;
constexpr std::size_t pieces_in_flight = 4;

/// Halves `box` until its pieces are at most `piece_bytes` or one element, and calls `visit` for each.
template <class Visit>
void for_each_piece(const Box4& box, std::size_t element_bytes, const Visit& visit) {
  if (box.empty()) return;
  if (box.size() == 1 || box.size() * element_bytes <= piece_bytes) return visit(box);
  std::size_t axis = 0;
  while (box.extent(axis) == 1) ++axis;
  const Index middle = box.begin[axis] + box.extent(axis) / 2;
  for_each_piece(box.with(axis, box.begin[axis], middle), element_bytes, visit);
  for_each_piece(box.with(axis, middle, box.end[axis]), element_bytes, visit);
}

/// Downloads the pieces of one `read`, and sends them to the ranks that want them. All ranks go through the pieces of
/// all parts in the same order, so they cannot deadlock.
class ArrayReader {
 public:
  /// `values` is the host's memory for the elements of `box`.
  ArrayReader(const ArrayStorage& array, const Box4& box, std::optional<unsigned> rank, std::byte* values)
      : array_(array), context_(array.context()), box_(box), rank_(rank), values_(values) {}

  void read(const Box4& wanted) {
    const std::vector<Subdomain>& subdomains = array_.split->subdomains;
    for (std::size_t part = 0; part < subdomains.size(); ++part) {
      if (!subdomains[part].primary) continue;
      for_each_piece(subdomains[part].owned & wanted, array_.element.element_bytes,
                     [&](const Box4& piece) { fetch(part, piece); });
    }
    finish();
  }

 private:
  void fetch(std::size_t part, const Box4& piece) {
    if (!context_.is_local(part) && !wants(context_.rank)) return;
    const std::size_t element_bytes = array_.element.element_bytes;
    Fetch& fetch =
        pending_.emplace_back(Fetch{part, piece, std::make_shared<HostBuffer>(piece.size() * element_bytes)});
    if (context_.is_local(part)) {
      const BoxCopy packing = copy_between({array_.held[part], piece}, {piece, piece}, element_bytes);
      fetch.packed =
          context_.submit(context_.device_of(part), pack_call({packing}, array_.bytes_of(part), fetch.host_buffer));
    }
    finish(pieces_in_flight);
  }

  /// Completes the oldest fetches until only `max_pending` remain.
  void finish(std::size_t max_pending = 0) {
    for (; pending_.size() > max_pending; pending_.pop_front()) {
      const Fetch& fetch = pending_.front();
      fetch.packed ? send_to_readers(fetch) : receive(fetch);
      if (!wants(context_.rank)) continue;
      copy_on_host(copy_between({fetch.piece, fetch.piece}, {box_, fetch.piece}, array_.element.element_bytes),
                   fetch.host_buffer->bytes().data(), values_);
    }
  }

  struct Fetch {
    std::size_t part;
    Box4 piece;
    std::shared_ptr<HostBuffer> host_buffer;
    std::optional<Event> packed;  ///< Empty if the piece comes from another rank.
  };

  bool wants(unsigned rank) const { return !rank_ || *rank_ == rank; }

  void send_to_readers(const Fetch& fetch) const {
    fetch.packed->wait();
    std::vector<std::unique_ptr<wire::MpiMessage>> messages;
    for (unsigned rank = 0; rank < context_.ranks(); ++rank) {
      if (rank == context_.rank || !wants(rank)) continue;
      messages.push_back(context_.world->send(rank, 0, fetch.host_buffer->bytes(), fetch.host_buffer));
    }
    for (const auto& message : messages) message->wait();
  }

  void receive(const Fetch& fetch) const {
    context_.world->receive(context_.rank_of[fetch.part], 0, fetch.host_buffer->bytes(), fetch.host_buffer)->wait();
  }

  const ArrayStorage& array_;
  const GridContext& context_;
  Box4 box_;
  std::optional<unsigned> rank_;
  std::byte* values_;
  std::deque<Fetch> pending_;
};

/// Writes the elements `box` from the host's `values`, which hold the box `stored`.
void write_box(const ArrayStorage& array, const Box4& box, const Box4& stored, const std::byte* values) {
  const std::size_t element_bytes = array.element.element_bytes;
  for (const ErasedPart& part : parts_of(array)) {
    for_each_piece(part.owned & box, element_bytes, [&](const Box4& piece) {
      const auto host_buffer = std::make_shared<HostBuffer>(piece.size() * element_bytes);
      copy_on_host(copy_between({stored, piece}, {piece, piece}, element_bytes), values, host_buffer->bytes().data());
      const BoxCopy unpacking = copy_between({piece, piece}, {part.held, piece}, element_bytes);
      array.context().submit(part.device, unpack_call({unpacking}, host_buffer, part.bytes));
    });
  }
}

}  // namespace

void write(const ArrayStorage& array, const Box4& box, std::span<const std::byte> values) {
  array.split->check_within(box, "the box to write");
  const std::size_t element_bytes = array.element.element_bytes;
  if (values.size() / element_bytes != static_cast<std::size_t>(box.size())) {
    throw InvalidArgument(fmt::format("the box to write has {} elements, but {} values are given", box.size(),
                                      values.size() / element_bytes));
  }
  write_box(array, box, box, values.data());
}

void write_from_whole(const ArrayStorage& array, const Box4& box, const std::byte* whole) {
  write_box(array, box, array.split->box, whole);
}

void read(const ArrayStorage& array, const Box4& box, std::optional<unsigned> rank,
          yoke::detail::ResultStorage& values) {
  const Split& split = *array.split;
  split.check_within(box, "the box to read");
  if (rank >= split.context().ranks()) {
    throw InvalidArgument(fmt::format("a machine of {} ranks has no rank {}", split.context().ranks(), *rank));
  }
  const std::size_t element_bytes = array.element.element_bytes;
  const bool is_reader = !rank || *rank == split.context().rank;
  ArrayReader(array, box, rank, values.resize(is_reader ? box.size() * element_bytes : 0).data()).read(box);
}

void read_into_whole(const ArrayStorage& array, const Box4& box, std::byte* whole) {
  ArrayReader(array, array.split->box, {}, whole).read(box);
}

}  // namespace yoke::grid::detail
