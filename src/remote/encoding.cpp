#include "remote/encoding.hpp"

#include <vector>

namespace yoke::remote {

using flatbuffers::Offset;

Offset<flatbuffers::String> encode(wire::Builder& builder, std::string_view text) {
  return builder.CreateString(text.data(), std::min(text.size(), wire::max_text_bytes));
}

std::string_view decode(const flatbuffers::String* text) {
  if (text->size() > wire::max_text_bytes) throw wire::ProtocolError("a text is too long");
  return {text->c_str(), text->size()};
}

Offset<wire::Failure> encode(wire::Builder& builder, const detail::FailurePtr& failure) {
  if (!failure) return {};
  return wire::CreateFailure(builder, static_cast<std::uint8_t>(failure->code), encode(builder, failure->message),
                             failure->inherited);
}

detail::FailurePtr decode(const wire::Failure* failure) {
  if (!failure) return nullptr;
  return std::make_shared<detail::Failure>(detail::Failure{
      static_cast<ErrorCode>(failure->code()), std::string(decode(failure->message())), failure->inherited()});
}

wire::Parameter encode(const detail::Parameter& parameter) {
  return {static_cast<std::uint8_t>(parameter.role), static_cast<std::uint8_t>(parameter.kind), parameter.layout,
          parameter.element_bytes};
}

detail::Parameter decode(const wire::Parameter& parameter) {
  const detail::Parameter decoded{static_cast<detail::Role>(parameter.role()),
                                  static_cast<detail::ElementKind>(parameter.kind()), parameter.element_bytes(),
                                  parameter.layout()};
  if (decoded.role > detail::Role::result || decoded.kind > detail::ElementKind::other || decoded.element_bytes == 0) {
    throw wire::ProtocolError("a parameter is of no known type");
  }
  return decoded;
}

Offset<WireParameters> encode(wire::Builder& builder, std::span<const detail::Parameter> parameters) {
  const auto write = [](std::size_t index, wire::Parameter* slot, const detail::Parameter* all) {
    *slot = encode(all[index]);
  };
  return builder.CreateVectorOfStructs<wire::Parameter>(parameters.size(), write, parameters.data());
}

std::vector<detail::Parameter> decode(const WireParameters* parameters) {
  std::vector<detail::Parameter> decoded;
  if (!parameters) return decoded;
  if (parameters->size() > detail::max_parameters) throw wire::ProtocolError("a kernel has too many parameters");
  for (const wire::Parameter* encoded : *parameters) {
    const detail::Parameter& parameter = decoded.emplace_back(decode(*encoded));
    if (parameter.role == detail::Role::value && parameter.element_bytes > detail::max_value_bytes) {
      throw wire::ProtocolError("a value is too large");
    }
  }
  return decoded;
}

Offset<wire::StatusReport> encode(wire::Builder& builder, const DeviceStatus& status) {
  std::size_t groups_left = 2048;  // keeps the message below its size limit
  std::vector<Offset<wire::ClientReport>> clients;
  for (const ClientStatus& client : status.other_clients) {
    std::vector<Offset<wire::TaskCount>> groups;
    for (const TaskGroup& group : std::span(client.tasks).first(std::min(groups_left, client.tasks.size()))) {
      groups.push_back(wire::CreateTaskCountDirect(builder, group.kernel.c_str(), group.state.c_str(), group.count));
    }
    groups_left -= groups.size();
    clients.push_back(wire::CreateClientReportDirect(builder, client.name.c_str(), client.queued, client.running,
                                                     client.memory_used_bytes, &groups));
  }
  return wire::CreateStatusReportDirect(builder, status.queued, status.running, status.memory_used_bytes,
                                        status.memory_peak_bytes, status.memory_bytes, &clients);
}

DeviceStatus decode(const wire::StatusReport& report) {
  DeviceStatus status{report.queued(), report.running(), report.memory_used_bytes(), report.memory_peak_bytes(),
                      report.memory_bytes()};
  for (const wire::ClientReport* client : *report.other_clients()) {
    status.other_clients.push_back(
        {client->name()->str(), client->queued(), client->running(), client->memory_used_bytes()});
    for (const wire::TaskCount* group : *client->tasks()) {
      status.other_clients.back().tasks.push_back({group->kernel()->str(), group->state()->str(), group->count()});
    }
  }
  return status;
}

}  // namespace yoke::remote
