#include "frontend/directive.hpp"

#include <algorithm>
#include <array>

#include "syntax/parser.hpp"

namespace yoke::dvmh {
namespace {

using Words = std::initializer_list<std::string_view>;

std::string in_capitals(std::string_view word) {
  std::string capitals(word);
  for (char& character : capitals)
    character = is_letter(character) ? static_cast<char>(character - 'a' + 'A') : character;
  return capitals;
}

class DirectiveParser {
 public:
  explicit DirectiveParser(const SourceText& source) : source_(source), parser_(source.squeezed) {}

  Directive parse() {
    refuse_any({"indirect", "derived", "shadow_add", "localize", "heap", "cp_", "io_mode", "template_create",
                "template_delete"});
    // yoke does at once what these directives let overlap, and runs tasks in turn.
    if (take_any(
            {"reduction_", "consistent_", "remote_group",   "prefetch",     "reset",       "shadow_wait",    "async",
             "endasync",   "new_value",   "processors",     "map",          "task_region", "endtask_region", "on",
             "endon",      "interval",    "endinterval",    "exitinterval", "debug",       "enddebug",       "trace",
             "routine",    "hostsection", "endhostsection", "own",          "f90"})) {
      return {};
    }
    parse_by_keyword();
    parser_.expect_end();
    return std::move(made_);
  }

 private:
  using Kind = Directive::Kind;

  void parse_by_keyword() {
    if (parser_.take("parallel")) return parse_parallel();
    if (parser_.take("region")) return parse_region();
    if (parser_.take("endregion")) {
      made_.kind = Kind::end_region;
    } else if (parser_.take("barrier")) {
      made_.kind = Kind::barrier;
    } else if (take_any({"get_actual", "actual", "remote_access"})) {
      made_.kind = Kind::names_variables;
      if (!parser_.at_end()) add_subjects(references());
    } else if (parser_.take("shadow_group")) {
      made_ = {Kind::shadow_group, {{parser_.name()}}};
      add_subjects(references());
    } else if (parser_.take("shadow_start")) {
      made_ = {Kind::shadow_start, {{parser_.name()}}};
    } else {
      const bool remaps = parser_.sees("redistribute") || parser_.sees("realign");
      made_.kind = remaps && parser_.take("re") ? Kind::remapping : Kind::declaration;
      parser_.has_outside_brackets("::") ? parse_attributes() : parse_declaration();
    }
  }

  /// Returns the first of the words that comes next, and skips it.
  std::optional<std::string_view> take_any(Words words) {
    for (const std::string_view word : words) {
      if (parser_.take(word)) return word;
    }
    return std::nullopt;
  }

  void refuse_any(Words words) {
    if (const std::optional<std::string_view> word = take_any(words)) {
      throw SyntaxError(in_capitals(*word) + (word->ends_with('_') ? "*" : "") +
                        " is not supported; without it, the program does that work as plain Fortran");
    }
  }

  [[noreturn]] void refuse_unknown() const {
    throw SyntaxError("there is no directive or attribute '" + source_.spelling(parser_.position()) + "'");
  }

  /// Skips the name of a group and its colon, if they come next.
  void skip_group() {
    Parser ahead = parser_;
    if (is_letter(ahead.peek()) && !ahead.name().empty() && ahead.take(":")) parser_ = ahead;
  }

  /// Parses variables or their sections in parentheses.
  std::vector<Expr> references() {
    parser_.expect("(");
    skip_group();
    std::vector<Expr> all;
    while (!parser_.take(")")) {
      if (!all.empty()) parser_.expect(",");
      if (!take_any({"in:", "out:"})) skip_group();
      all.push_back(parser_.designator());
    }
    return all;
  }

  void add_names(std::vector<std::string>& names) {
    for (const Expr& reference : references()) names.push_back(reference.base_name());
  }

  void add_subjects(const std::vector<Expr>& references) {
    for (const Expr& reference : references) made_.subjects.push_back({reference.base_name()});
  }

  Mapping distribution() {
    Mapping mapping{Mapping::Kind::distributed, source_.where};
    if (parser_.peek() == '(') mapping.dimensions = parser_.arguments();
    for (const Expr& format : mapping.dimensions) {
      const std::string& name = format.base_name();
      const std::size_t count = format.arguments().size();
      if (format.is(Expr::Kind::star) || (name == "block" && count <= 1) || (name == "wgt_block" && count == 2) ||
          ((name == "mult_block" || name == "gen_block") && count == 1)) {
        continue;
      }
      throw SyntaxError("the format " + in_capitals(to_text(format)) +
                        " is not supported; use BLOCK, *, MULT_BLOCK(m), GEN_BLOCK(sizes) or WGT_BLOCK(weights, n)");
    }
    if (parser_.take("onto")) parser_.designator();
    return mapping;
  }

  Mapping alignment() {
    Mapping mapping{Mapping::Kind::aligned, source_.where};
    if (parser_.peek() == '(') mapping.dimensions = parser_.arguments();
    if (mapping.dimensions.empty() && !parser_.sees("with")) return {Mapping::Kind::distributed, source_.where};
    parser_.expect("with");
    mapping.target = parser_.designator();
    return mapping;
  }

  /// Parses a directive in which attributes come first, and the names after `::`.
  void parse_attributes() {
    Subject common;
    do {
      if (parser_.take("distribute")) {
        common.mapping = distribution();
      } else if (parser_.take("align")) {
        common.mapping = alignment();
      } else if (parser_.take("shadow")) {
        common.shadows = parser_.arguments();
      } else if (parser_.take("dimension")) {
        common.template_bounds = parser_.arguments();
      } else if (parser_.take("inherit")) {
        common.mapping = {Mapping::Kind::inherited, source_.where};
      } else if (parser_.take("template")) {
        made_.kind = std::max(made_.kind, Kind::templates);
        if (parser_.peek() == '(') common.template_bounds = parser_.arguments();
      } else if (parser_.take("common")) {
        made_.kind = Kind::common_templates;
      } else if (parser_.take("task")) {
        made_.kind = Kind::tasks;
      } else if (parser_.take("processors")) {
        made_.kind = Kind::ignored;
      } else if (!take_any({"dynamic", "consistent"})) {
        refuse_unknown();
      }
    } while (parser_.take(","));
    parser_.expect("::");
    do {
      Subject& subject = made_.subjects.emplace_back(common);
      subject.name = parser_.name();
      if (parser_.peek() == '(') subject.template_bounds = parser_.arguments();
    } while (parser_.take(","));
  }

  /// Parses a directive in which each name comes before what is said of it.
  void parse_declaration() {
    const std::optional<std::string_view> keyword =
        take_any({"distribute", "align", "shadow", "inherit", "template", "task", "dynamic", "consistent"});
    if (!keyword) refuse_unknown();
    if (keyword == "template") made_.kind = Kind::templates;
    if (keyword == "task") made_.kind = Kind::tasks;
    do {
      Subject& subject = made_.subjects.emplace_back(Subject{parser_.name()});
      if (keyword == "distribute") {
        subject.mapping = distribution();
      } else if (keyword == "align") {
        subject.mapping = alignment();
      } else if (keyword == "inherit") {
        subject.mapping = {Mapping::Kind::inherited, source_.where};
      } else if (keyword == "shadow") {
        subject.shadows = parser_.arguments();
      } else if (parser_.peek() == '(') {
        subject.template_bounds = parser_.arguments();
      }
    } while (parser_.take(","));
  }

  void parse_region() {
    made_.kind = Kind::region;
    for (parser_.take(","); !parser_.at_end(); parser_.take(",")) {
      if (parser_.take("targets")) {
        std::vector<std::string> targets;
        add_names(targets);
        made_.allows_cores = std::erase(targets, "host") > 0;
        made_.allows_gpus = std::erase(targets, "cuda") > 0;
        if (!targets.empty()) throw SyntaxError("a target is HOST or CUDA, not " + in_capitals(targets[0]));
      } else if (take_any({"inout", "inlocal", "in", "out", "local"})) {
        add_subjects(references());
      } else if (!parser_.take("async")) {
        parser_.fail("IN, OUT, INOUT, LOCAL, INLOCAL or TARGETS");
      }
    }
  }

  void parse_parallel() {
    made_.kind = Kind::parallel;
    ParallelDirective& loop = made_.parallel;
    add_names(loop.indices);
    if (loop.indices.empty()) parser_.fail("the indices of the loops");
    if (parser_.take("on")) {
      loop.target = name_expr(parser_.name());
      std::vector<Expr> operands = parser_.arguments();
      operands.insert(operands.begin(), loop.target);
      loop.target = {Expr::Kind::apply, "", std::move(operands)};
    }
    for (parser_.take(","); !parser_.at_end(); parser_.take(",")) parse_clause(loop);
  }

  void parse_clause(ParallelDirective& loop) {
    if (take_any({"private", "new"})) return add_names(loop.privates);
    if (parser_.take("reduction")) return parse_reductions(loop);
    if (parser_.take("shadow_renew")) return add_names(loop.renewed);
    if (parser_.take("consistent")) return add_names(loop.consistent);
    if (parser_.take("across")) {
      while (parser_.peek() == '(') add_names(loop.across);
    } else if (parser_.take("remote_access")) {
      for (Expr& reference : references()) loop.remote.push_back(std::move(reference));
    } else if (parser_.take("shadow_compute")) {
      loop.computes_shadows = true;
      if (parser_.peek() == '(') references();
    } else if (parser_.take("shadow_start")) {
      loop.groups_started.push_back(parser_.name());
    } else if (parser_.take("shadow_wait")) {
      parser_.name();
    } else if (take_any({"stage", "cuda_block", "tie"})) {
      parser_.arguments();
    } else {
      parser_.fail("a clause of PARALLEL, such as PRIVATE, REDUCTION, SHADOW_RENEW, ACROSS or REMOTE_ACCESS");
    }
  }

  void parse_reductions(ParallelDirective& loop) {
    static constexpr std::array operations{"sum", "product", "max", "min", "and", "or", "eqv", "neqv"};
    for (const Expr& reduction : references()) {
      const std::string& operation = reduction.base_name();
      const std::span<const Expr> arguments = reduction.arguments();
      const bool locates = operation == "maxloc" || operation == "minloc";
      const bool is_known = locates ? arguments.size() == 3 && arguments[1].is(Expr::Kind::name)
                                    : arguments.size() == 1 && std::ranges::count(operations, operation) > 0;
      if (!is_known || !arguments[0].is(Expr::Kind::name)) {
        throw SyntaxError(in_capitals(to_text(reduction)) +
                          " is no reduction; write SUM, PRODUCT, MAX, MIN, AND, OR, EQV or NEQV of one variable, or "
                          "MAXLOC or MINLOC of a variable, an array and a count");
      }
      loop.reductions.push_back(
          {operation, arguments[0].text, locates ? arguments[1].text : "", locates ? arguments[2] : Expr{}});
    }
  }

  const SourceText& source_;
  Parser parser_;
  Directive made_;
};

}  // namespace

Directive parse_directive(const SourceText& source) {
  try {
    return DirectiveParser(source).parse();
  } catch (const SyntaxError& error) {
    throw CompileError(source.where, std::string("in this directive, ") + error.what());
  }
}

}  // namespace yoke::dvmh
