#include "remote/client/post_submit.hpp"

#include <fmt/format.h>

#include <array>

#include "remote/client/handles.hpp"
#include "remote/encoding.hpp"
#include "yoke/units.hpp"

namespace yoke::remote {

using detail::Role;

std::size_t check_sendable(const detail::Call& call) {
  if (call.closure) throw InvalidArgument("a closure cannot be sent to a server; register a kernel there");
  std::size_t host_bytes = 0;
  std::size_t table_bytes = 0;
  for (std::size_t index = 0; index < call.arguments.size(); ++index) {
    const auto* host = std::get_if<detail::HostBytes>(&call.arguments[index]);
    if (host) host_bytes += host->bytes.size();
    if (host && call.signature.parameters[index].role == Role::table) table_bytes += host->bytes.size();
  }
  if (table_bytes > wire::max_table_bytes) {
    throw InvalidArgument(fmt::format("{}: its tables have {}, and a server takes {}; pass large arrays as In",
                                      call.signature.name, format_bytes(table_bytes),
                                      format_bytes(wire::max_table_bytes)));
  }
  return host_bytes;
}

wire::Slice encode(const detail::DeviceBytes& bytes) {
  return {static_cast<const RemoteBuffer&>(*bytes.handle).number(), bytes.offset, bytes.size};
}

std::vector<wire::Outbox::BulkData> post_submit(const detail::Call& call, const SubmitHeader& header,
                                                wire::Outbox& outbox) {
  const std::span<const detail::Parameter> parameters = call.signature.parameters;
  std::vector<wire::Argument> arguments;
  std::vector<std::span<const std::byte>> attached;
  std::vector<wire::Outbox::BulkData> following;
  arguments.reserve(call.arguments.size());
  const auto attach = [&](std::span<const std::byte> bytes) {
    arguments.emplace_back(wire::Slice(0, 0, bytes.size()), wire::Source::attached);
    attached.push_back(bytes);
  };
  for (std::size_t index = 0; index < call.arguments.size(); ++index) {
    const detail::Argument& argument = call.arguments[index];
    if (const auto* value = std::get_if<detail::ValueBytes>(&argument)) {
      attach(std::span(*value).first(parameters[index].element_bytes));
    } else if (const auto* resident = std::get_if<detail::DeviceBytes>(&argument)) {
      arguments.emplace_back(encode(*resident), wire::Source::resident);
    } else if (const auto& host = std::get<detail::HostBytes>(argument);
               parameters[index].role == Role::table ||
               host.bytes.size() <= (header.held ? 0 : wire::max_attached_bytes)) {
      attach(host.bytes);
    } else {
      arguments.emplace_back(wire::Slice(0, 0, host.bytes.size()), wire::Source::following);
      following.push_back({wire::PayloadKind::argument, header.slot, static_cast<std::uint8_t>(index), host});
    }
  }

  const auto build = [&](wire::Builder& builder) {
    const auto types = encode(builder, parameters);
    return wire::CreateSubmit(builder, header.slot, encode(builder, call.signature.name), types,
                              builder.CreateVectorOfStructs(arguments), header.stream,
                              header.after.empty() ? 0 : builder.CreateVector(header.after), call.threads,
                              call.priority, header.held);
  };
  outbox.post(build, attached);
  return following;
}

}  // namespace yoke::remote
