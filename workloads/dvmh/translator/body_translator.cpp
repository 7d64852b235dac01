#include "translator/body_translator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "frontend/mappings.hpp"
#include "translator/handler.hpp"
#include "translator/host_access.hpp"
#include "translator/runtime_calls.hpp"

namespace yoke::dvmh {
namespace {

class BodyTranslator {
 public:
  BodyTranslator(Scope& unit, UnitMappings& mappings, FileState& file)
      : unit_(unit), mappings_(mappings), file_(file), out_(made_.listing) {}

  TranslatedBody translate() {
    for (std::span<const Statement> rest = unit_.body(); !rest.empty();) {
      out_.at(rest[0].source.where);
      rest = rest.subspan(rest[0].directive ? add_directive(rest) : add_statement(rest));
    }
    if (region_) throw CompileError(region_->source.where, "this REGION has no END REGION");
    return std::move(made_);
  }

 private:
  using Kind = Statement::Kind;

  void call(const std::vector<std::string>& calls) {
    out_.lines(calls);
    made_.calls_library = made_.calls_library || !calls.empty();
  }

  // Each of these returns how many statements it has translated.

  std::size_t add_directive(std::span<const Statement> rest) {
    const Statement& statement = rest[0];
    const Directive& directive = *statement.directive;
    const Location& where = statement.source.where;
    out_.statement(statement);
    switch (directive.kind) {
      case Directive::Kind::parallel: return add_parallel(rest);
      case Directive::Kind::region:
        if (region_)
          throw CompileError(where, fmt::format("the REGION at {} has not ended", region_->source.where.text()));
        region_ = &statement;
        [[fallthrough]];
      case Directive::Kind::names_variables: check_names(statement); break;
      case Directive::Kind::end_region:
        if (std::exchange(region_, nullptr) == nullptr) throw CompileError(where, "no REGION is open");
        break;
      case Directive::Kind::remapping:
        for (const Subject& subject : directive.subjects) {
          const Symbol& symbol = mapped_symbol(subject.name, *statement.scope, where);
          if (subject.mapping)
            call(mapping_calls(subject.name, checked_mapping(*subject.mapping, symbol, *statement.scope),
                               *statement.scope, true));
        }
        break;
      case Directive::Kind::shadow_group: groups_[directive.subjects[0].name] = &directive; break;
      case Directive::Kind::shadow_start: renew_group(directive.subjects[0].name, *statement.scope); break;
      case Directive::Kind::barrier: call({"call dvmh_barrier()"}); break;
      default: break;
    }
    return 1;
  }

  static void check_names(const Statement& statement) {
    for (const Subject& subject : statement.directive->subjects) {
      Scope& scope = *statement.scope;
      if ((scope.find_mapped(subject.name) != nullptr) || scope.has_foreign_names() ||
          scope.implicit_type(subject.name).base != Type::Base::unknown)
        continue;
      throw CompileError(statement.source.where,
                         fmt::format("the directive names {}, which this unit does not have", subject.name));
    }
  }

  void renew(const std::string& name, Scope& scope) {
    const Symbol* symbol = scope.find(name);
    if (symbol && symbol->is_distributed())
      call({if_existing({name}, scope, fmt::format("call dvmh_renew({})", name))});
  }

  void renew_group(const std::string& group, Scope& scope) {
    const auto known = groups_.find(group);
    if (known == groups_.end()) return;  // a loop renews the shadows that it needs in any case
    for (const Subject& subject : std::span(known->second->subjects).subspan(1)) renew(subject.name, scope);
  }

  static bool runs_on_tasks(const Statement& directive) {
    for (const Scope* scope = directive.scope; scope; scope = scope->parent) {
      if (scope->tasks.contains(directive.directive->parallel.target.base_name())) return true;
    }
    return false;
  }

  std::size_t add_parallel(std::span<const Statement> rest) {
    if (runs_on_tasks(rest[0])) return 1;
    try {
      ParallelLoop loop = analyse_loop(rest, file_.analyses);
      add_loop(loop, write_handlers(loop));
      return loop.nest.data() + loop.nest.size() - rest.data();
    } catch (const Obstacle& obstacle) {
      report(rest[0], "warning: this loop runs sequentially", obstacle);
      return 1;
    }
  }

  void report(const Statement& directive, const char* outcome, const Obstacle& obstacle) {
    const std::string where = directive.source.where.text();
    const std::string there = obstacle.where.text() == where ? "" : fmt::format(" (at {})", obstacle.where.text());
    file_.messages.push_back(fmt::format("{}: {}, because {}{}", where, outcome, obstacle.what(), there));
  }

  LoopCode write_handlers(ParallelLoop& loop, bool is_in_source = true) {
    std::string path;
    for (const Scope* scope = &unit_; scope; scope = scope->parent)
      path = fmt::format("{}_{}", scope->name.empty() ? "main" : scope->name, path);
    LoopCode code{shortened(fmt::format("dvmh_{}loop{}", path, loops_ + 1))};
    file_.handlers[unit_.module()].append(write_handler(loop, code.handler, file_.analyses));
    ++loops_;
    if (!unit_.module()) made_.externals.push_back(code.handler);
    if (!file_.makes_gpu_code || (is_in_source && (!region_ || !region_->directive->allows_gpus))) return code;
    try {
      const std::string name = shortened(code.handler + "_gpu");
      file_.cuda.add(loop, name, file_.analyses);
      code.gpu_handler = made_.externals.emplace_back(name);
      code.allows_cores = region_ == nullptr || region_->directive->allows_cores;
    } catch (const Obstacle& obstacle) {
      if (is_in_source) report(*loop.directive, "note: this loop runs on cores", obstacle);
    }
    return code;
  }

  void add_loop(const ParallelLoop& loop, const LoopCode& code) {
    const ParallelDirective& clauses = loop.directive->directive->parallel;
    out_.keep_label(loop.nest[0].source.label);
    for (const LoopIndex& index : loop.indices) {
      if (!index.dependent_range) call(host_access(*index.loop, file_.analyses).before);
    }
    for (const std::string& name : clauses.renewed) renew(name, *loop.scope);
    call(loop_calls(loop, code));
    for (const LoopVariable& variable : loop.variables) {
      if (clauses.computes_shadows && !variable.writes.empty()) renew(variable.name, *loop.scope);
    }
    for (const std::string& group : clauses.groups_started) renew_group(group, *loop.scope);
    // An outer loop may end at the same label as the nest, and jump there.
    if (!loop.body.empty() && loop.body.back().is(Kind::no_operation)) out_.keep_label(loop.body.back().source.label);
  }

  std::size_t add_statement(std::span<const Statement> rest) {
    const Statement& statement = rest[0];
    if (statement.is(Kind::pragma)) {
      if (rest.size() == 1 || !rest[1].is(Directive::Kind::parallel)) out_.statement(statement);
    } else if (statement.is(Kind::masked)) {
      add_after(host_access_before(rest.first(statement.length + 1), file_.analyses), statement);
      for (const Statement& inner : rest.subspan(1, statement.length)) out_.statement(inner);
      return statement.length + 1;
    } else if (statement.is(Kind::unit_return)) {
      std::vector<std::string> calls = host_access(statement, file_.analyses).before;
      for (std::string& each : mappings_.on_exit()) calls.push_back(std::move(each));
      add_after(calls, statement);
    } else if (statement.is(Kind::else_if) || statement.is(Kind::else_branch) || statement.is(Kind::end_if)) {
      add_branch(statement);
    } else if (!statement.is(Kind::assignment) || !add_array_assignment(statement)) {
      if (statement.is(Kind::if_then)) open_ifs_.push_back(0);
      add_sequential(statement, statement.source.label);
    }
    return 1;
  }

  void add_after(const std::vector<std::string>& calls, const Statement& statement) {
    out_.keep_label(calls.empty() ? 0 : statement.source.label);
    call(calls);
    out_.statement(statement, statement.source.text, calls.empty() ? statement.source.label : 0);
  }

  void add_sequential(const Statement& statement, int label) {
    const HostAccess access = host_access(statement, file_.analyses);
    if (statement.is(Kind::while_do) && !access.before.empty()) {
      out_.open(statement.construct.empty() ? "do" : statement.construct + ": do", label);
      call(access.before);
      return out_.line(fmt::format("if (.not. ({})) exit", to_text(statement.operands[0])));
    }
    if (!access.before.empty()) out_.keep_label(std::exchange(label, 0));
    call(access.before);
    out_.statement(statement, statement.source.text, label);
    call(access.after);
    for (const VariableUse& use : file_.analyses.effects.of(statement).variables) {
      const bool is_assigned_whole = statement.is(Kind::assignment) && use.reference == statement.operands.data() &&
                                     use.reference->is(Expr::Kind::name);
      const bool is_moved = statement.is(Kind::call) && use.callee != nullptr &&
                            (use.callee->name == "move_alloc" || (use.dummy != nullptr && use.dummy->is_dynamic()));
      const bool gets_storage =
          (statement.is(Kind::allocate) && use.access == Access::assigned) || is_assigned_whole || is_moved;
      if (gets_storage && use.symbol->is_distributed() && use.symbol->is_dynamic())
        call(mappings_.after_allocating(*use.symbol));
    }
  }

  /// No call can stand before the condition of an ELSE IF. One that needs calls becomes an IF within an ELSE.
  void add_branch(const Statement& statement) {
    int& extra_ifs = open_ifs_.back();
    const std::vector<std::string> before = host_access(statement, file_.analyses).before;
    if (statement.is(Kind::end_if)) {
      for (; extra_ifs > 0; --extra_ifs) out_.close("end if");
      open_ifs_.pop_back();
      out_.statement(statement);
    } else if (!before.empty()) {
      out_.branch("else");
      call(before);
      out_.open(fmt::format("if ({}) then", to_text(statement.operands)));
      ++extra_ifs;
    } else if (extra_ifs > 0) {
      out_.branch(statement.is(Kind::else_if) ? fmt::format("else if ({}) then", to_text(statement.operands)) : "else");
    } else {
      out_.statement(statement);
    }
  }

  bool add_array_assignment(const Statement& assignment) {
    std::unique_ptr<AssignmentLoop> made = unit_.is_pure ? nullptr : as_parallel_loop(assignment);
    if (!made) return false;
    const AssignmentLoop& nest = *file_.assignment_loops.emplace_back(std::move(made));
    try {
      ParallelLoop loop = analyse_loop(nest.statements, file_.analyses);
      const LoopCode code = write_handlers(loop, false);
      out_.keep_label(assignment.source.label);
      out_.line("! " + assignment.source.text);
      if (nest.shape_source.empty()) {
        add_loop(loop, code);
        return true;
      }
      const std::string& array = assignment.operands[0].text;
      out_.open(fmt::format("if (.not. allocated({})) then", array));
      add_sequential(assignment, 0);
      out_.branch(fmt::format("else if (.not. dvmh_conforms({}, {})) then", array, nest.shape_source));
      add_sequential(assignment, 0);
      out_.branch("else");
      add_loop(loop, code);
      out_.close("end if");
      return true;
    } catch (const Obstacle&) {
      return false;
    }
  }

  Scope& unit_;
  UnitMappings& mappings_;
  FileState& file_;
  TranslatedBody made_;
  Listing& out_;
  const Statement* region_ = nullptr;
  std::map<std::string, const Directive*> groups_;
  std::vector<int> open_ifs_;  ///< For each open IF, how many more its ELSE IFs have become.
  int loops_ = 0;
};

}  // namespace

TranslatedBody translate_body(Scope& unit, UnitMappings& mappings, FileState& file) {
  return BodyTranslator(unit, mappings, file).translate();
}

}  // namespace yoke::dvmh
