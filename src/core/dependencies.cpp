#include "core/dependencies.hpp"

namespace yoke::detail {

void Node::wait_for(Node& earlier, Link link) {
  if (&earlier == this) return;
  if (earlier.retired_) {
    if (link == Link::carries_failure && earlier.error && !error) error = inherit(earlier.error);
    return;
  }
  hold();
  if (early && earlier.early && earlier.early->is_enqueued) early->add_enqueued(earlier.early->fences);
  if (earlier.first_dependant_) {
    earlier.more_edges_.push_back({this, link});
  } else {
    earlier.first_dependant_ = this;
    earlier.first_link_ = link;
  }
}

bool Node::release(const FailurePtr& cause) {
  if (cause && !error) error = inherit(cause);
  return --pending_ == 0;
}

void AccessMap::add(const std::shared_ptr<Node>& task, const Access& access) {
  if (access.begin == access.end) return;
  // Prune whenever the map may have doubled. Its size then stays proportional to the live tasks, at amortised constant
  // cost per access.
  if (added_since_pruning_ > kept_by_pruning_ + 32) prune();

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
    ++added_since_pruning_;
    return;
  }

  for (std::size_t offset = access.begin; offset < access.end; offset = (segment++)->second.end) {
    if (segment == last || segment->first > offset) {
      segment = segments_.emplace_hint(segment, offset, Segment{segment == last ? access.end : segment->first, {}, {}});
    }
    if (segment->second.writer) task->wait_for(*segment->second.writer, from_writer);
    segment->second.readers.push_back(task);
    ++added_since_pruning_;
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

void AccessMap::prune() {
  added_since_pruning_ = 0;
  kept_by_pruning_ = 0;
  for (auto entry = segments_.begin(); entry != segments_.end();) {
    Segment& segment = entry->second;
    std::erase_if(segment.readers, [](const std::shared_ptr<Node>& reader) { return reader->retired(); });
    if (segment.writer && segment.writer->retired() && !segment.writer->error) segment.writer.reset();
    if ((!segment.writer && segment.readers.empty()) || merge_with_previous(entry)) {
      entry = segments_.erase(entry);
    } else {
      kept_by_pruning_ += 1 + segment.readers.size();
      ++entry;
    }
  }
}

bool AccessMap::merge_with_previous(Segments::iterator entry) {
  if (entry == segments_.begin()) return false;
  Segment& before = std::prev(entry)->second;
  const Segment& segment = entry->second;
  if (before.end != entry->first || before.writer != segment.writer || before.readers != segment.readers) return false;
  before.end = segment.end;
  return true;
}

}  // namespace yoke::detail
