// Checks each argument of an untrusted `Submit` against its parameter, and finds its bytes in the payload, in a buffer
// of the client, or in pieces that are still to come.

#include "remote/server/decoded_submit.hpp"

#include <algorithm>
#include <cstring>

#include "core/saturating.hpp"
#include "remote/encoding.hpp"

namespace yoke::remote {
namespace {

using detail::Role;
using wire::ProtocolError;
using wire::Source;

bool may_come_from(Source source, Role role) {
  switch (source) {
    case Source::attached: return role == Role::value || role == Role::table || role == Role::in;
    case Source::following: return role == Role::in;
    case Source::resident: return role == Role::in || role == Role::out || role == Role::in_out;
  }
  return false;
}

/// Copies an element that may be misaligned. FlatBuffers verifies the alignment only of a vector's length field.
wire::Argument copy_of(const flatbuffers::Vector<const wire::Argument*>& arguments, unsigned index) {
  wire::Argument argument;
  std::memcpy(static_cast<void*>(&argument), arguments.Data() + index * sizeof argument, sizeof argument);
  return argument;
}

/// Takes the attached arguments from a payload, in order.
class AttachmentReader {
 public:
  explicit AttachmentReader(const wire::ReceiveBuffer& payload) : payload_(payload) {}

  detail::Argument take(std::size_t bytes, const detail::Parameter& parameter) {
    const std::size_t start = wire::aligned(used_);
    used_ = detail::saturating_add(start, bytes);
    if (used_ > payload_.bytes.size()) throw ProtocolError("a task's arguments overrun its payload");
    const std::span<const std::byte> attached = payload_.bytes.subspan(start, bytes);
    // A transfer task that exceeds the quota counts against no limit, so large attached arrays would be unbounded.
    if (parameter.role == Role::in && bytes > wire::max_attached_bytes) {
      throw ProtocolError("a large array must follow in pieces");
    }
    if (parameter.role != Role::value) return detail::HostBytes{payload_.owner, attached};

    detail::ValueBytes value{};
    if (bytes != parameter.element_bytes || bytes > value.size()) throw ProtocolError("a value has the wrong size");
    std::ranges::copy(attached, value.begin());
    return value;
  }

  bool all_taken() const { return used_ == payload_.bytes.size(); }

 private:
  const wire::ReceiveBuffer& payload_;
  std::size_t used_ = 0;
};

}  // namespace

std::size_t host_bytes(const wire::Submit& submit) {
  std::size_t bytes = 0;
  for (unsigned index = 0; index < std::min(submit.arguments()->size(), submit.parameters()->size()); ++index) {
    const wire::Argument argument = copy_of(*submit.arguments(), index);
    if (argument.source() == Source::resident || decode(*submit.parameters()->Get(index)).role == Role::value) continue;
    bytes = detail::saturating_add(bytes, argument.bytes().size());
  }
  return bytes;
}

DecodedSubmit::DecodedSubmit(const wire::Submit& submit, const wire::ReceiveBuffer& payload, HandleTable& handles,
                             bool within_quota) {
  const std::size_t count = submit.parameters()->size();
  if (count > parameters_.size()) throw ProtocolError("a task has too many parameters");
  for (unsigned index = 0; index < count; ++index) parameters_[index] = decode(*submit.parameters()->Get(index));
  const bool ends_in_result = count > 0 && parameters_[count - 1].role == Role::result;
  if (submit.arguments()->size() != count - (ends_in_result ? 1 : 0))
    throw ProtocolError("a task's arguments don't match its parameters");

  call = {.signature = {decode(submit.kernel()), std::span(parameters_).first(count)},
          .threads = submit.threads(),
          .priority = submit.priority()};
  if (submit.held()) inputs = std::make_shared<PendingInputs>(true);
  AttachmentReader attachments(payload);
  call.arguments.reserve(submit.arguments()->size());
  for (unsigned index = 0; index < submit.arguments()->size(); ++index) {
    const detail::Parameter& parameter = parameters_[index];
    const wire::Argument argument = copy_of(*submit.arguments(), index);
    const std::size_t bytes = argument.bytes().size();
    if (!may_come_from(argument.source(), parameter.role) || bytes % parameter.element_bytes != 0) {
      throw ProtocolError("an argument does not suit its parameter");
    }
    if (argument.source() == Source::resident) {
      call.arguments.emplace_back(handles.resolve(argument.bytes(), parameter));
    } else if (argument.source() == Source::attached) {
      call.arguments.push_back(attachments.take(bytes, parameter));
    } else {
      if (!inputs) inputs = std::make_shared<PendingInputs>(false);
      call.arguments.emplace_back(inputs->expect_array(index, bytes, within_quota));
    }
  }
  if (!attachments.all_taken()) throw ProtocolError("a task's payload is longer than its arguments");
  if (!inputs) return;
  inputs->complete_if_ready();
  call.after.push_back(inputs);
}

}  // namespace yoke::remote
