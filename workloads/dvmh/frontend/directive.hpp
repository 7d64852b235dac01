#pragma once

// The `!DVM$` directives.

#include <optional>
#include <string>
#include <vector>

#include "frontend/source.hpp"
#include "syntax/expression.hpp"

namespace yoke::dvmh {

/// Says where the elements of an array or a template lie.
struct Mapping {
  enum class Kind { distributed, aligned, inherited };

  Kind kind = Kind::distributed;
  Location where;
  /// The formats of DISTRIBUTE, or the dummies of ALIGN. There are none if the choice is postponed.
  std::vector<Expr> dimensions;
  Expr target;  ///< What ALIGN names after WITH.
};

struct ReductionClause {
  std::string operation;  ///< `sum`, `maxloc` and so on.
  std::string variable;
  std::string location;  ///< The array that MAXLOC and MINLOC carry along.
  Expr location_size;
};

struct ParallelDirective {
  std::vector<std::string> indices;
  Expr target;  ///< What follows ON, or absent.
  std::vector<std::string> privates;
  std::vector<ReductionClause> reductions;
  std::vector<std::string> renewed;
  std::vector<std::string> across;
  std::vector<std::string> consistent;
  std::vector<Expr> remote;
  std::vector<std::string> groups_started;  ///< The shadow groups to renew after the loop.
  bool computes_shadows = false;
};

/// A name that a directive applies to, with what the directive says of it.
struct Subject {
  std::string name;
  std::optional<Mapping> mapping;
  std::vector<Expr> shadows;
  std::vector<Expr> template_bounds;
};

struct Directive {
  enum class Kind {
    declaration,
    templates,
    common_templates,
    tasks,
    parallel,
    region,
    end_region,
    remapping,     ///< REDISTRIBUTE or REALIGN.
    shadow_group,  ///< The first subject is the group, and the others are its arrays.
    shadow_start,
    barrier,
    names_variables,  ///< Nothing is left to do but to check that its subjects exist.
    ignored,
  };

  bool is_executable() const { return kind >= Kind::parallel && kind <= Kind::barrier; }

  Kind kind = Kind::ignored;
  std::vector<Subject> subjects;
  ParallelDirective parallel;
  bool allows_cores = true;  ///< These two follow a region's TARGETS.
  bool allows_gpus = true;
};

/// Throws `CompileError` for a directive that is malformed, unknown or not supported.
Directive parse_directive(const SourceText& source);

}  // namespace yoke::dvmh
