#pragma once

// Converts between the runtime's types and their form on the wire. Both the client and the server use these.

#include <span>
#include <string_view>
#include <vector>

#include "core/failure.hpp"
#include "wire/outbox.hpp"
#include "yoke/device.hpp"

namespace yoke::remote {

/// Encoding truncates text to the protocol's limit. Decoding throws `ProtocolError` for longer text.
flatbuffers::Offset<flatbuffers::String> encode(wire::Builder& builder, std::string_view text);
std::string_view decode(const flatbuffers::String* text);

/// A null failure is encoded as an absent field, and decoded as null again.
flatbuffers::Offset<wire::Failure> encode(wire::Builder& builder, const detail::FailurePtr& failure);
detail::FailurePtr decode(const wire::Failure* failure);

wire::Parameter encode(const detail::Parameter& parameter);
/// Throws `ProtocolError` for a parameter that no kernel can have.
detail::Parameter decode(const wire::Parameter& parameter);

using WireParameters = flatbuffers::Vector<const wire::Parameter*>;
flatbuffers::Offset<WireParameters> encode(wire::Builder& builder, std::span<const detail::Parameter> parameters);
/// Returns an empty list for null. Throws `ProtocolError` for a list that no kernel can have.
std::vector<detail::Parameter> decode(const WireParameters* parameters);

flatbuffers::Offset<wire::StatusReport> encode(wire::Builder& builder, const DeviceStatus& status);
DeviceStatus decode(const wire::StatusReport& report);

}  // namespace yoke::remote
