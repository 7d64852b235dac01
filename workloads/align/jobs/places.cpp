#include "jobs/places.hpp"

#include <algorithm>

namespace yoke::align {

void Places::add(Place place) {
  if (std::pair(place.score, place.strand) > std::pair(best_.score, best_.query_frame)) {
    best_ = {best_.target, place.score, place.strand};
    needed_.min_score = needed_.cut(place.score);
    drop_unneeded();
  }
  if (place.score < needed_.min_score) return;
  places_.push_back(place);

  constexpr std::size_t max_places = 2048;
  if (places_.size() <= max_places) return;
  const auto middle = places_.begin() + max_places / 2;
  std::ranges::nth_element(places_, middle, std::greater(), &Place::score);
  needed_.min_score = middle->score + 1;
  drop_unneeded();
}

void Places::drop_unneeded() {
  std::erase_if(places_, [this](const Place& place) { return place.score < needed_.min_score; });
}

void Places::repeat_after(std::uint32_t length) {
  for (std::size_t index = 0, count = places_.size(); index < count; ++index) {
    const auto [strand, range, score] = places_[index];
    places_.push_back({strand, {range.begin + length, range.end + length}, score});
  }
}

void Places::merge() {
  std::ranges::sort(places_, {}, [](const Place& place) { return std::pair(-place.strand, place.range.begin); });
  std::size_t count = 0;
  for (const Place& place : places_) {
    if (count == 0 || places_[count - 1].strand != place.strand || places_[count - 1].range.end < place.range.begin) {
      places_[count++] = place;
      continue;
    }
    Place& last = places_[count - 1];
    last = {
        last.strand, {last.range.begin, std::max(last.range.end, place.range.end)}, std::max(last.score, place.score)};
  }
  places_.resize(count);
}

std::vector<Place> Places::within(std::span<const Frame> strands, Range range, std::int32_t min_score) const {
  std::vector<Place> parts;
  for (const Place& place : places_) {
    const Range part{std::max(place.range.begin, range.begin), std::min(place.range.end, range.end)};
    if (place.score >= min_score && part.begin <= part.end && std::ranges::count(strands, place.strand) > 0)
      parts.push_back({place.strand, part, place.score});
  }
  return parts;
}

void KnownPlaces::add(std::size_t query, Places places) {
  places.merge();
  places_.emplace_hint(places_.end(), std::pair(query, places.best().target), std::move(places));
}

const Places* KnownPlaces::find(std::size_t query, std::size_t target, std::int32_t min_score) const {
  const auto found = places_.find({query, target});
  return found != places_.end() && found->second.min_score() <= min_score ? &found->second : nullptr;
}

}  // namespace yoke::align
