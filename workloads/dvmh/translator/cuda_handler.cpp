#include "translator/cuda_handler.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "translator/cuda_statements.hpp"
#include "translator/handler.hpp"

namespace yoke::dvmh {
namespace {

/// A GPU reserves a thread's local memory for all the threads that it could run.
constexpr std::int64_t max_local_numbers = 2048;
/// Each thread has its partial results in shared memory.
constexpr std::int64_t max_reduced_numbers = 32;
constexpr std::size_t max_nested_definitions = 64;
constexpr std::size_t max_gpu_variables = 40;

/// Writes one handler. The body is a lambda, and its procedures are lambdas within it, so they see its variables.
class CudaHandlerWriter final : public CudaNames {
 public:
  CudaHandlerWriter(const ParallelLoop& loop, Analyses& analyses)
      : loop_(loop),
        analyses_(analyses),
        scope_{.kind = Scope::Kind::block, .parent = loop.scope},
        code_(scope_, loop.directive->source.where, *this, analyses) {}

  std::string write(const std::string& name) {
    if (loop_.target.empty()) code_.refuse("it has no ON, so its arrays are the host's");
    if (loop_.indices.size() > 4) code_.refuse("it has over 4 indices");
    for (const LoopVariable& variable : loop_.variables) declare(variable);
    std::string start;
    for (const LoopIndex& index : loop_.indices) {
      const std::vector<Expr>& range = index.loop->operands;
      start += fmt::format("    {} = iteration.indices[{}];\n", code_.scalar(range[0]), &index - loop_.indices.data());
      if (index.dependent_range == "*")
        code_.refuse(fmt::format("the range of {} is unknown before the loop", range[0].text));
      std::vector<Expr> inner;
      for (const Expr& operand : range) inner.push_back(with_inner_names(operand, loop_));
      if (index.dependent_range) start += fmt::format("    if (!fortran::visits({})) return;\n", code_.scalars(inner));
    }
    std::string body = cuda_statements(loop_.body, &loop_, scope_, "return;", 2, *this, analyses_);
    if (const int label = loop_.indices.back().loop->end().source.label) body += fmt::format("    label_{}:;\n", label);
    if (arguments_count_ > max_gpu_variables) code_.refuse("it needs over 40 variables");
    return fmt::format(
        "\n// The parallel loop at {}.\nextern \"C\" std::size_t {}_(const GpuCall& call) {{\n  GpuArguments "
        "arguments(call);\n{}"
        "  return launch<{}, {}>(call, [=] __device__(const Iteration& iteration) {{\n{}{}{}{}{}  }});\n}}\n",
        loop_.directive->source.where.text(), name, arguments_, loop_.indices.size(), reduces_, constants_, locals_,
        procedures_, start, body);
  }

  std::string data_name(const Symbol& symbol) override {
    if (symbol.scope->kind == Scope::Kind::block && symbol.name.starts_with("dvmh_e")) return symbol.name;
    if (const auto known = names_.find(&symbol); known != names_.end()) return known->second;
    if (symbol.is(Symbol::Kind::constant) || (symbol.is_saved && !symbol.value.is_absent() && is_local(symbol)))
      return declare_constant(symbol);
    if (!is_local(symbol) || !symbol.common_place.empty()) return share(symbol);
    if (symbol.is_saved || symbol.is_aliased || symbol.is_dynamic())
      code_.refuse(fmt::format("{} is saved, dynamic or in an EQUIVALENCE", symbol.name));
    const std::string declaration = local_declaration(symbol, 3);
    open_.back().locals += declaration;
    return names_.at(&symbol);
  }

  std::string procedure_name(const Symbol& symbol) override {
    Scope* definition = analyses_.effects.definition_of(symbol);
    const void* key = definition ? static_cast<const void*>(definition) : &symbol;
    if (const auto known = names_.find(key); known != names_.end()) return known->second;
    if (!definition && !symbol.is(Symbol::Kind::statement_function))
      code_.refuse(fmt::format("the source of {} is out of view", symbol.name));
    if (open_.size() == max_nested_definitions || std::ranges::count(open_, key, &OpenProcedure::key) > 0)
      code_.refuse(fmt::format("{} is recursive", symbol.name));
    open_.push_back({key, definition});
    const std::string lambda = definition ? procedure_lambda(*definition) : statement_function_lambda(symbol);
    open_.pop_back();
    const std::string name = new_name(key, symbol.name);
    procedures_ += fmt::format("    const auto {} = {};\n", name, lambda);
    return name;
  }

  std::vector<LoopVariable> shared;

 private:
  using Role = LoopVariable::Role;

  struct OpenProcedure {
    const void* key;
    Scope* definition;
    std::string locals;
  };

  bool is_local(const Symbol& symbol) const { return !open_.empty() && symbol.scope == open_.back().definition; }

  /// Gives something a name that no other has, and that is no keyword.
  const std::string& new_name(const void* key, std::string name) {
    std::ranges::replace(name, '$', '_');
    const int earlier = name_counts_[name]++;
    return names_[key] = earlier == 0 ? name + "_" : fmt::format("{}_{}", name, earlier + 1);
  }

  void declare(const LoopVariable& variable) {
    const Symbol* symbol = variable.symbol;
    if (variable.role == Role::remote_copy || variable.role == Role::whole_bounds)
      symbol = &(scope_.declare(variable.inner_name) = *symbol);
    if (variable.role == Role::local) {
      locals_ += local_declaration(*symbol, 2);
      return;
    }
    if (variable.role == Role::sized_local)
      code_.refuse(fmt::format("the size of the private array {} is not a constant", variable.name));
    if (variable.role == Role::procedure) code_.refuse(fmt::format("{} is a dummy procedure", variable.name));
    if (!variable.writes.empty() && !symbol->is_distributed())
      code_.refuse(fmt::format("it writes {}, which has no mapping", variable.name));
    const std::string type = code_.type_of(*symbol);
    const std::string& name =
        new_name(symbol, variable.role == Role::remote_copy ? variable.inner_name : variable.name);
    ++arguments_count_;
    if (variable.role < Role::reduction) {
      arguments_ += symbol->is_array() ? fmt::format("  const auto {} = arguments.array<{}, {}>();\n", name, type,
                                                     symbol->bounds.size())
                                       : fmt::format("  const auto {} = arguments.scalar<{}>();\n", name, type);
      return;
    }
    reduces_ = true;
    if (analyses_.constants.has_constant_bounds(*symbol) && size_of(*symbol) > max_reduced_numbers)
      code_.refuse(fmt::format("it reduces over 32 numbers in {}", variable.name));
    arguments_ +=
        fmt::format("  const auto partial_{} = arguments.partial<{}, {}>();\n", name, type, symbol->bounds.size());
    locals_ += fmt::format("    auto&& {0} = partial_{0}.in(iteration);\n", name);
  }

  /// Makes an argument of a variable that only callees use.
  std::string share(const Symbol& symbol) {
    const Symbol* here = loop_.scope->find(symbol.name);
    const bool is_same_common =
        here != nullptr && !symbol.common_place.empty() && here->common_place == symbol.common_place &&
        code_.type_of(*here) == code_.type_of(symbol) && to_text(here->bounds) == to_text(symbol.bounds);
    if (here != &symbol && !is_same_common)
      code_.refuse(fmt::format("a procedure uses {}, which is not visible at the loop under that name", symbol.name));
    if (!names_.contains(here)) {
      LoopVariable& variable = shared.emplace_back(
          LoopVariable{here->name, here->name, here, here->is_array() ? Role::array : Role::scalar});
      if (here->is_array())
        variable.reads = {fmt::format("{}({})", here->name, fmt::join(std::string(here->bounds.size(), ':'), ", "))};
      declare(variable);
    }
    return names_[&symbol] = names_.at(here);
  }

  std::int64_t size_of(const Symbol& array) {
    std::int64_t size = 1;
    for (std::size_t dimension = 0; dimension < array.bounds.size(); ++dimension) {
      const std::optional<Bounds> bounds = analyses_.constants.bounds_of(array, dimension);
      if (!bounds) code_.refuse(fmt::format("the size of {} is not a constant", array.name));
      size = std::min(size * std::clamp<std::int64_t>(bounds->upper - bounds->lower + 1, 0, 1 << 30),
                      std::int64_t{1} << 30);
    }
    return size;
  }

  /// Returns the arguments of `fortran::array` after the data.
  std::string bounds_of(const Symbol& array) {
    CudaExpressions code(*array.scope, loop_.directive->source.where, *this, analyses_);
    const auto end = [&](const Expr& bound) {
      const std::optional<std::int64_t> value = analyses_.constants.value_of(bound, *array.scope);
      if (bound.is_absent()) code.refuse(fmt::format("{} has an assumed shape; declare its bounds", array.name));
      return value ? std::to_string(*value) : bound.is(Expr::Kind::star) ? "0" : code.scalar(bound);
    };
    std::vector<std::string> ends;
    for (const Expr& declared : array.bounds) {
      ends.push_back(declared.is(Expr::Kind::range) ? end(declared.operands[0]) : "1");
      ends.push_back(end(declared.is(Expr::Kind::range) ? declared.operands[1] : declared));
    }
    return fmt::to_string(fmt::join(ends, ", "));
  }

  std::string local_declaration(const Symbol& symbol, std::size_t depth) {
    const std::string indent(2 * depth, ' ');
    const std::string type = code_.type_of(symbol);
    if (!symbol.is_array()) return fmt::format("{}{} {}{{}};\n", indent, type, new_name(&symbol, symbol.name));
    const std::int64_t size = std::max<std::int64_t>(size_of(symbol), 1);
    if ((local_numbers_ += size) > max_local_numbers)
      code_.refuse("its private and local arrays have over 2048 elements");
    const std::string bounds = bounds_of(symbol);
    return fmt::format("{0}{1} {2}elements[{3}];\n{0}const auto {2} = fortran::array({2}elements, {4});\n", indent,
                       type, new_name(&symbol, symbol.name), size, bounds);
  }

  std::string declare_constant(const Symbol& symbol) {
    if (++constant_depth_ > max_nested_definitions) code_.refuse("its constants build on each other over 64 deep");
    CudaExpressions code(*symbol.scope, loop_.directive->source.where, *this, analyses_);
    const std::string type = code.type_of(symbol);
    std::string value;
    if (symbol.is_array()) {
      const bool is_reshaped = symbol.value.base_name() == "reshape" && symbol.value.arguments().size() == 2;
      const Expr& list = is_reshaped ? symbol.value.arguments()[0] : symbol.value;
      if (!list.is(Expr::Kind::constructor) || list.operands.empty() || std::ssize(list.operands) != size_of(symbol)) {
        code.refuse(fmt::format("the constant {} is not given as a plain list", symbol.name));
      }
      for (const Expr& item : list.operands)
        value += fmt::format("{}{}({})", value.empty() ? "" : ", ", type, code.scalar(item));
    } else {
      const std::optional<std::int64_t> number = symbol.type.base == Type::Base::integer
                                                     ? analyses_.constants.value_of(symbol.value, *symbol.scope)
                                                     : std::nullopt;
      value = number ? std::to_string(*number) : code.scalar(symbol.value);
    }
    --constant_depth_;
    const std::string& name = new_name(&symbol, symbol.name);
    constants_ +=
        symbol.is_array()
            ? fmt::format(
                  "    const {0} {1}elements[] = {{{2}}};\n    const auto {1} = fortran::array({1}elements, {3});\n",
                  type, name, value, bounds_of(symbol))
            : fmt::format("    const {} {} = {};\n", type, name, value);
    return name;
  }

  std::string procedure_lambda(Scope& procedure) {
    std::vector<std::string> parameters;
    std::vector<const Symbol*> arrays;
    for (const std::string& dummy_name : procedure.dummies) {
      const Symbol& dummy = procedure.symbols.at(dummy_name);
      if (!dummy.is(Symbol::Kind::variable) || dummy.is_optional || dummy.is_dynamic())
        code_.refuse(fmt::format("the dummy {} of {} is no plain variable", dummy.name, procedure.name));
      const bool is_written = is_passed_by_reference(dummy, analyses_.effects);
      const std::string type = code_.type_of(dummy);
      const std::string& name = new_name(&dummy, dummy.name);
      parameters.push_back(dummy.is_array() ? fmt::format("{}{}* {}elements", is_written ? "" : "const ", type, name)
                                            : fmt::format("{}{} {}", type, is_written ? "&" : "", name));
      if (dummy.is_array()) arrays.push_back(&dummy);
    }
    std::string views;
    for (const Symbol* array : arrays)
      views += fmt::format("      const auto {0} = fortran::array({0}elements, {1});\n", std::string(names_.at(array)),
                           bounds_of(*array));
    const Symbol* result = procedure.result.empty() ? nullptr : &procedure.symbols.at(procedure.result);
    if (result && result->is_array()) code_.refuse(fmt::format("{} returns an array", procedure.name));
    const std::string leave = result ? fmt::format("return {};", data_name(*result)) : "return;";
    std::string body = cuda_statements(procedure.body(), nullptr, procedure, leave, 3, *this, analyses_);
    if (const int label = procedure.file->statements[procedure.range.last].source.label)
      body += fmt::format("      label_{}:;\n", label);
    return fmt::format("[&]({}) {{\n{}{}{}{}    }}", fmt::join(parameters, ", "), views, open_.back().locals, body,
                       result ? "      " + leave + "\n" : "");
  }

  std::string statement_function_lambda(const Symbol& function) {
    const Statement& definition = function.scope->file->statements[function.definition->first];
    if (function.scope != &loop_.scope->unit() || statement_function_text(definition) != definition.source.text) {
      code_.refuse(fmt::format("the statement function {} has no translation for GPUs", function.name));
    }
    Scope& inner = function_scopes_.emplace_back(Scope{.kind = Scope::Kind::block, .parent = function.scope});
    std::vector<std::string> parameters;
    for (const Expr& dummy : definition.operands[0].arguments()) {
      const Symbol& own = inner.declare(dummy.text) = *function.scope->find(dummy.text);
      parameters.push_back(fmt::format("{} {}", code_.type_of(own), new_name(&own, own.name)));
    }
    const std::string value =
        CudaExpressions(inner, definition.source.where, *this, analyses_).scalar(definition.operands[1]);
    return fmt::format("[&]({}) -> {} {{ return {}; }}", fmt::join(parameters, ", "), code_.type_of(function), value);
  }

  const ParallelLoop& loop_;
  Analyses& analyses_;
  Scope scope_;  ///< The loop's scope, with the handler's names for remote copies.
  CudaExpressions code_;
  std::deque<Scope> function_scopes_;
  std::map<const void*, std::string> names_;
  std::map<std::string, int> name_counts_;
  std::deque<OpenProcedure> open_;
  std::string arguments_;
  std::string constants_;
  std::string locals_;
  std::string procedures_;
  std::size_t arguments_count_ = 0;
  std::size_t constant_depth_ = 0;
  std::int64_t local_numbers_ = 0;
  bool reduces_ = false;
};

}  // namespace

void CudaFile::add(ParallelLoop& loop, const std::string& name, Analyses& analyses) {
  CudaHandlerWriter writer(loop, analyses);
  handlers_ += writer.write(name);
  loop.variables.insert(loop.variables.end(), writer.shared.begin(), writer.shared.end());
}

std::string CudaFile::text() const {
  return handlers_.empty() ? "" : "#include <yoke/dvmh/gpu.hpp>\n\nusing namespace yoke::dvmh;\n" + handlers_;
}

}  // namespace yoke::dvmh
