#pragma once

#include <array>
#include <memory>

#include "remote/server/handle_table.hpp"
#include "remote/server/pending_inputs.hpp"

namespace yoke::remote {

/// Returns the total size of the host data that a task brings, whether attached or following in pieces.
std::size_t host_bytes(const wire::Submit& submit);

/// Validates a client's `Submit` and turns it into a `Call`. The call's kernel name points into the message, and its
/// parameters into this object.
class DecodedSubmit {
 public:
  /// Arrays that follow in pieces get memory only if the task is `within_quota`. Throws `ProtocolError`.
  DecodedSubmit(const wire::Submit& submit, const wire::ReceiveBuffer& payload, HandleTable& handles,
                bool within_quota);
  DecodedSubmit(const DecodedSubmit&) = delete;
  DecodedSubmit& operator=(const DecodedSubmit&) = delete;

  bool has_result() const { return call.signature.parameters.size() > call.arguments.size(); }

  detail::Call call;
  std::shared_ptr<PendingInputs> inputs;  ///< Null if the task needs nothing more from the client.

 private:
  std::array<detail::Parameter, detail::max_parameters> parameters_;
};

}  // namespace yoke::remote
