#pragma once

#include <span>

#include "jobs/chain.hpp"

namespace yoke::solvate {

bool energies_have_converged(const Study& study, const Goal& goal, std::span<const Chain> chains,
                             std::size_t conformer);

Report report_on(const Study& study, const Goal& goal, std::span<const Chain> chains);

}  // namespace yoke::solvate
