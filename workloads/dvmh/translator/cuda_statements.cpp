#include "translator/cuda_statements.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace yoke::dvmh {
namespace {

class CudaStatementWriter {
 public:
  CudaStatementWriter(std::string leave, std::size_t depth) : leave_(std::move(leave)), depth_(depth) {}

  void add(const Statement& statement, const std::vector<Expr>& operands, CudaExpressions& code) {
    using Kind = Statement::Kind;
    if (statement.source.label != 0) line(fmt::format("label_{}:;", statement.source.label));
    switch (statement.kind) {
      case Kind::pragma:
      case Kind::directive:
      case Kind::declaration:
      case Kind::no_operation: return;
      case Kind::assignment: return line(code.assignment(operands[0], operands[1]));
      case Kind::call: return line(code.call(operands[0]) + ";");
      case Kind::if_then: return open(statement, fmt::format("if ({}) {{", code.scalar(operands[0])));
      case Kind::else_if: return branch(fmt::format("}} else if ({}) {{", code.scalar(operands[0])));
      case Kind::else_branch: return branch("} else {");
      case Kind::counted_do:
        return open(
            statement,
            fmt::format(
                "for (fortran::Loop<std::decay_t<decltype({0})>> loop({0}, {1}); loop.goes_on(); loop.advance()) {{",
                code.scalar(operands[0]), code.scalars(std::span(operands).subspan(1))));
      case Kind::while_do:
        return open(statement, fmt::format("while ({}) {{", operands.empty() ? "true" : code.scalar(operands[0])));
      case Kind::select:
        return open(statement, fmt::format("if (const auto selector = {}; false) {{", code.scalar(operands[0])));
      case Kind::select_branch: return add_case(statement, operands, code);
      case Kind::end_if:
      case Kind::end_do:
      case Kind::end_select: return close();
      case Kind::jump: return add_jump(statement, operands, code);
      case Kind::cycle:
      case Kind::exit: return add_cycle_or_exit(statement);
      case Kind::unit_return: return operands.empty() ? line(leave_) : code.refuse("it has an alternate return");
      case Kind::error_stop: return line("__trap();");
      default: code.refuse("this kind of statement has no translation for GPUs");
    }
  }

  std::string text;

 private:
  struct OpenConstruct {
    const Statement* start;
    int number;
    bool is_cycled = false;
    bool is_exited = false;
  };

  void line(const std::string& code) { text += fmt::format("{:{}}{}\n", "", 2 * depth_, code); }

  void open(const Statement& statement, const std::string& code) {
    line(code);
    ++depth_;
    open_.push_back({&statement, ++constructs_});
  }

  void branch(const std::string& code) {
    --depth_;
    line(code);
    ++depth_;
  }

  void close() {
    const OpenConstruct ended = open_.back();
    open_.pop_back();
    if (ended.is_cycled) line(fmt::format("next_{}:;", ended.number));
    --depth_;
    line("}");
    if (ended.is_exited) line(fmt::format("after_{}:;", ended.number));
  }

  void add_case(const Statement& statement, const std::vector<Expr>& operands, CudaExpressions& code) {
    if (operands.empty()) {
      const Statement* next = &statement + 1;
      while (!next->is(Statement::Kind::select_branch) && !next->is(Statement::Kind::end_select))
        next += next->length + 1;
      return next->is(Statement::Kind::end_select) ? branch("} else {")
                                                   : code.refuse("CASE DEFAULT is not the last case");
    }
    std::vector<std::string> tests;
    for (const Expr& value : operands) {
      const auto end = [&](std::size_t which, const char* relation) {
        return value.operands[which].is_absent()
                   ? "true"
                   : fmt::format("selector {} {}", relation, code.scalar(value.operands[which]));
      };
      tests.push_back(value.is(Expr::Kind::range) ? fmt::format("({} && {})", end(0, ">="), end(1, "<="))
                                                  : "selector == " + code.scalar(value));
    }
    branch(fmt::format("}} else if ({}) {{", fmt::join(tests, " || ")));
  }

  void add_jump(const Statement& statement, const std::vector<Expr>& operands, CudaExpressions& code) {
    const std::vector<int>& targets = statement.targets;
    if (operands.empty()) return line(fmt::format("goto label_{};", targets[0]));
    const bool is_computed = statement.source.squeezed.starts_with("goto");
    std::string jumps;
    for (std::size_t at = 0; at < targets.size(); ++at) {
      const std::string test = is_computed ? fmt::format("== {}", at + 1) : at == 0 ? "< 0" : at == 1 ? "== 0" : "> 0";
      jumps += fmt::format(" if (choice {}) goto label_{};", test, targets[at]);
    }
    line(fmt::format("{{ const auto choice = {};{} }}", code.scalar(operands[0]), jumps));
  }

  void add_cycle_or_exit(const Statement& statement) {
    const auto own = std::find_if(open_.rbegin(), open_.rend(), [&](const OpenConstruct& construct) {
      return statement.construct.empty() ? construct.start->end().is(Statement::Kind::end_do)
                                         : construct.start->construct == statement.construct;
    });
    const bool cycles = statement.is(Statement::Kind::cycle);
    if (own == open_.rend()) return line(leave_);
    if (statement.construct.empty()) return line(cycles ? "continue;" : "break;");
    (cycles ? own->is_cycled : own->is_exited) = true;
    line(fmt::format("goto {}_{};", cycles ? "next" : "after", own->number));
  }

  std::string leave_;
  std::size_t depth_;
  std::vector<OpenConstruct> open_;
  int constructs_ = 0;
};

}  // namespace

std::string cuda_statements(std::span<const Statement> statements, const ParallelLoop* loop, Scope& scope,
                            const std::string& leave, std::size_t depth, CudaNames& names, Analyses& analyses) {
  CudaStatementWriter writer(leave, depth);
  for (const Statement& statement : statements) {
    std::vector<Expr> operands;
    for (const Expr& operand : statement.operands)
      operands.push_back(loop ? with_inner_names(operand, *loop) : operand);
    CudaExpressions code(scope, statement.source.where, names, analyses);
    writer.add(statement, operands, code);
  }
  return std::move(writer.text);
}

}  // namespace yoke::dvmh
