#include "core/dependencies.hpp"

namespace yoke::detail {

void Node::wait_for(Node& earlier, Link link) {
  if (&earlier == this) return;
  if (earlier.retired_) {
    if (link == Link::carries_failure && earlier.doom && !doom) doom = inherit(earlier.doom);
    return;
  }
  hold();
  if (earlier.first_edge_.later) {
    earlier.more_edges_.push_back({this, link});
  } else {
    earlier.first_edge_ = {this, link};
  }
}

bool Node::release(const FailurePtr& cause) {
  if (cause && !doom) doom = inherit(cause);
  return --holds_ == 0;
}

void AccessMap::add(const std::shared_ptr<Node>& task, const Access& access) {
  if (access.begin == access.end) return;
  // Tidying whenever the map may have doubled keeps it in proportion to the live tasks, at a constant cost an access.
  if (added_since_tidying_ > kept_by_tidying_ + 32) forget_retired();

  const auto last = split_at(access.end);
  auto segment = split_at(access.begin);
  const Node::Link from_writer = access.reads ? Node::Link::carries_failure : Node::Link::order_only;

  if (access.writes) {
    for (; segment != last; segment = segments_.erase(segment)) {
      if (segment->second.writer) task->wait_for(*segment->second.writer, from_writer);
      for (const std::shared_ptr<Node>& reader : segment->second.readers)
        task->wait_for(*reader, Node::Link::order_only);
    }
    segments_.emplace_hint(last, access.begin, Segment{access.end, task, {}});
    ++added_since_tidying_;
    return;
  }

  for (std::size_t offset = access.begin; offset < access.end; offset = (segment++)->second.end) {
    if (segment == last || segment->first > offset) {
      segment = segments_.emplace_hint(segment, offset, Segment{segment == last ? access.end : segment->first, {}, {}});
    }
    if (segment->second.writer) task->wait_for(*segment->second.writer, from_writer);
    segment->second.readers.push_back(task);
    ++added_since_tidying_;
  }
}

AccessMap::Segments::iterator AccessMap::split_at(std::size_t offset) {
  const auto after = segments_.lower_bound(offset);
  if (after == segments_.begin()) return after;
  Segment& before = std::prev(after)->second;
  if (before.end <= offset) return after;
  const auto tail = segments_.emplace_hint(after, offset, before);
  before.end = offset;
  return tail;
}

void AccessMap::forget_retired() {
  added_since_tidying_ = 0;
  kept_by_tidying_ = 0;
  for (auto entry = segments_.begin(); entry != segments_.end();) {
    Segment& segment = entry->second;
    std::erase_if(segment.readers, [](const std::shared_ptr<Node>& reader) { return reader->retired(); });
    if (segment.writer && segment.writer->retired() && !segment.writer->doom) segment.writer.reset();
    if ((!segment.writer && segment.readers.empty()) || absorb(entry)) {
      entry = segments_.erase(entry);
    } else {
      kept_by_tidying_ += 1 + segment.readers.size();
      ++entry;
    }
  }
}

bool AccessMap::absorb(Segments::iterator entry) {
  if (entry == segments_.begin()) return false;
  Segment& before = std::prev(entry)->second;
  const Segment& segment = entry->second;
  if (before.end != entry->first || before.writer != segment.writer || before.readers != segment.readers) return false;
  before.end = segment.end;
  return true;
}

}  // namespace yoke::detail
