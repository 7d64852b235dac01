#pragma once

#include <array>
#include <memory>

#include "remote/server/pending_inputs.hpp"
#include "remote/server/handle_table.hpp"

namespace yoke::remote {

/// The bytes of host data that a task carries.
std::size_t host_bytes(const wire::Submit& submit);

/// A client's task, checked and made into a call: the other end of a shipment. Its kernel's name lies in the message.
class DecodedSubmit {
 public:
  /// `within_quota` says whether the server may make room for its arrays. Throws `ProtocolError`.
  DecodedSubmit(const wire::Submit& submit, const wire::ReceiveBuffer& payload, HandleTable& handles, bool within_quota);
  DecodedSubmit(const DecodedSubmit&) = delete;
  DecodedSubmit& operator=(const DecodedSubmit&) = delete;

  bool has_result() const { return call.signature.parameters.size() > call.arguments.size(); }

  detail::Call call;
  std::shared_ptr<PendingInputs> inputs;  ///< Null if nothing more is to come.

 private:
  std::array<detail::Parameter, detail::max_parameters> parameters_;
};

}  // namespace yoke::remote
