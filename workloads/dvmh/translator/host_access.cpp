#include "translator/host_access.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "frontend/intrinsics.hpp"
#include "translator/listing.hpp"
#include "translator/runtime_calls.hpp"

namespace yoke::dvmh {
namespace {

void add_once(std::vector<std::string>& calls, const std::string& call) {
  if (std::ranges::count(calls, call) == 0) calls.push_back(call);
}

/// With one device, the host's copy is the only one. A flag then skips these calls.
std::string if_split(const char* function, const std::string& arguments) {
  return fmt::format("if (dvmh_is_split) call dvmh_{}({})", function, arguments);
}

class AccessWriter {
 public:
  AccessWriter(const Statement& statement, Analyses& analyses)
      : statement_(statement), scope_(*statement.scope), effects_(analyses.effects), uses_(effects_.of(statement)) {}

  HostAccess write() {
    for (const VariableUse& use : uses_.variables) {
      if (use.symbol->is_distributed() && use.access != Access::inquired && !add_special(use)) add(use);
    }
    return std::move(made_);
  }

 private:
  using Kind = Statement::Kind;

  bool is_operand(const VariableUse& use) const {
    return std::ranges::any_of(statement_.operands, [&](const Expr& operand) {
      return &operand.without_keyword().first_part() == use.reference;
    });
  }

  bool is_distributed_name(const Expr& expr) const {
    const Symbol* symbol =
        expr.without_keyword().is(Expr::Kind::name) ? scope_.find(expr.without_keyword().text) : nullptr;
    return symbol != nullptr && symbol->is_distributed();
  }

  /// Handles the uses that change an array's storage, or give it another name. Returns whether this is one.
  bool add_special(const VariableUse& use) {
    const std::vector<Expr>& operands = statement_.operands;
    const std::string release = fmt::format("call dvmh_release({})", use.name);
    const bool points = statement_.is(Kind::pointer_assignment) && is_operand(use);
    if (statement_.is(Kind::allocate) && use.access == Access::assigned && !use.is_partial) {
      made_.after.push_back(if_existing({use.name}, scope_, release));
    } else if (statement_.is(Kind::deallocate) && is_operand(use) && !use.is_partial) {
      made_.before.push_back(if_existing({use.name}, scope_, release));
    } else if (statement_.is(Kind::call) && operands[0].base_name() == "move_alloc" &&
               std::ranges::all_of(operands[0].arguments(),
                                   [&](const Expr& each) { return is_distributed_name(each); })) {
      // The mapping goes along with the storage.
      const Expr& argument = operands[0].arguments()[use.position];
      if (argument.is(Expr::Kind::keyword) ? argument.text == "to" : use.position == 1)
        made_.before.push_back(if_existing({use.name}, scope_, release));
    } else if (points && (use.access == Access::assigned ||
                          (is_distributed_name(operands[0]) && is_distributed_name(operands[1])))) {
      return true;
    } else if (points || (statement_.is(Kind::block) && is_operand(use)) ||
               (use.callee && intrinsic_kind(*use.callee) == Intrinsic::address)) {
      add_once(made_.before, if_existing({use.name}, scope_, fmt::format("call dvmh_expose({})", use.name)));
    } else {
      return false;
    }
    return true;
  }

  void add(const VariableUse& use) {
    const bool is_whole = use.reference != nullptr && use.reference->is(Expr::Kind::name) && !use.is_partial;
    if (use.callee && intrinsic_kind(*use.callee) == Intrinsic::none && is_whole && add_passed(use)) return;
    const std::optional<std::string> box = box_of(use);
    const std::string arguments = box ? fmt::format("{}, {}", with_lower_bounds(use.name), *box) : use.name;
    const auto before = [&](const char* function, const std::string& given) {
      add_once(made_.before, guarded(use, if_split(function, given)));
    };
    if (statement_.is(Kind::assignment) && &statement_.operands[0].first_part() == use.reference) {
      const auto has_gaps = [](const Expr& subscript) {
        return subscript.is(Expr::Kind::range) && !subscript.operands[2].is_absent();
      };
      if (!is_whole && (!box || use.is_partial || std::ranges::any_of(use.reference->arguments(), has_gaps)))
        before("fetch", arguments);
      if (is_whole && use.symbol->is_allocatable) before("store", use.name);  // the assignment may free this storage
      made_.after.push_back(if_split("store", arguments));
    } else if (use.access == Access::read) {
      before("fetch", arguments);
    } else {
      before("update", use.name);
    }
  }

  /// A statement may name an array that has no storage, as when it passes on an optional argument.
  std::string guarded(const VariableUse& use, const std::string& call) const {
    if (!use.symbol->is_optional && !(use.symbol->is_dynamic() && use.reference && use.reference->is(Expr::Kind::name)))
      return call;
    return if_existing({use.name}, scope_, call.substr(call.find("call ")));
  }

  /// Handles a whole array as an argument, if the callee may leave it on the devices.
  bool add_passed(const VariableUse& use) {
    if (use.dummy && use.dummy->is_dynamic()) {
      add_once(made_.before, guarded(use, if_split("update", use.name)));
    } else if (use.dummy && use.dummy->is_distributed()) {
      made_.before.push_back(guarded(use, if_split("expect", use.name)));
    } else if (!effects_.definition_of(*use.callee) && !use.callee->is_dummy) {
      made_.before.push_back(guarded(
          use,
          if_split("pass", fmt::format("'{}', {}", mapped_dummy_marker(use.callee->name, use.position), use.name))));
    } else {
      return false;
    }
    return true;
  }

  /// Returns whether an expression is a scalar that can be evaluated once more, before the statement and after it.
  bool is_repeatable(const Expr& expr) const {
    if (expr.is(Expr::Kind::range) || expr.is(Expr::Kind::constructor) || expr.is(Expr::Kind::component)) return false;
    if (!expr.base_name().empty()) {
      const Symbol* symbol = scope_.find(expr.base_name());
      if (!symbol || symbol->is_distributed() || !is_unchanged(*symbol)) return false;
      const bool is_data = symbol->is_data();
      if (expr.is(Expr::Kind::name)) return is_data && !symbol->is_array();
      if (!(is_data && symbol->is_array()) && intrinsic_kind(*symbol) != Intrinsic::elemental) return false;
    }
    return std::ranges::all_of(expr.is(Expr::Kind::apply) ? expr.arguments() : expr.operands,
                               [&](const Expr& operand) { return is_repeatable(operand); });
  }

  bool is_unchanged(const Symbol& symbol) const {
    return std::ranges::none_of(
        uses_.variables, [&](const VariableUse& use) { return use.symbol == &symbol && use.access > Access::read; });
  }

  /// Returns the first and last index in each dimension of what a use reaches, or nothing for the whole array.
  std::optional<std::string> box_of(const VariableUse& use) const {
    if (use.reference == nullptr || use.reference->arguments().size() != use.symbol->bounds.size()) return {};
    // An element may stand for all those after it, unless the dummy is known to be a scalar.
    if (use.callee && intrinsic_kind(*use.callee) == Intrinsic::none && (!use.dummy || use.dummy->is_array()))
      return {};
    std::vector<std::string> ends;
    for (const Expr& subscript : use.reference->arguments()) {
      const bool is_range = subscript.is(Expr::Kind::range);
      for (const std::size_t end : {0, 1}) {
        const Expr& given = is_range ? subscript.operands[end] : subscript;
        if (!is_repeatable(given)) return {};
        const bool is_open = given.is_absent() || (is_range && !subscript.operands[2].is_absent());
        ends.push_back(!is_open ? to_text(given) : end == 0 ? "-dvmh_far" : "dvmh_far");
      }
    }
    return integer_list(ends);
  }

  const Statement& statement_;
  Scope& scope_;
  Effects& effects_;
  const Uses& uses_;
  HostAccess made_;
};

}  // namespace

HostAccess host_access(const Statement& statement, Analyses& analyses) {
  return AccessWriter(statement, analyses).write();
}

std::vector<std::string> host_access_before(std::span<const Statement> construct, Analyses& analyses) {
  std::vector<std::string> calls;
  for (const Statement& statement : construct) {
    for (const VariableUse& use : analyses.effects.of(statement).variables) {
      if (use.symbol->is_distributed()) add_once(calls, if_split("update", use.name));
    }
  }
  return calls;
}

std::string mapped_dummy_marker(const std::string& procedure, std::size_t position) {
  return fmt::format("dvmh_marker_maps_{}_{}", procedure, position + 1);
}

std::string plain_common_marker(const Symbol& array) { return "dvmh_marker_plain_" + array.common_place; }

}  // namespace yoke::dvmh
