// Holds an attempt at an exercise against the reference solution and the budget.
#pragma once

#include <vector>

#include "shared/profile/profile.h"
#include "tools/analysis/buffer_comparison.h"

namespace warpsim::learn {

/// Whether the run changed a buffer.
bool has_results(const Profile& run);

/// The buffers that `reference` changed, and that `attempt` lacks or left otherwise. The reference
/// is the left side of each, and must outlive them.
std::vector<analysis::BufferComparison> wrong_results(const Profile& attempt,
                                                      const Profile& reference);

/// The first hurdle that an attempt fails at.
enum class Grade : uint8_t { Faulty, Wrong, OverBudget, Solved };

/// `attempt` has its budgets judged.
Grade grade_of(const Profile& attempt, const Profile& reference);

/// What keeps these two from making an exercise. Both have their budgets judged.
std::vector<Diagnostic> flaws_of_exercise(const Profile& starter, const Profile& solution);

}  // namespace warpsim::learn
