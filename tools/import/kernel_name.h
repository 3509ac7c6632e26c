// The spellings of a kernel's name. What is "reduce<(Tree)0>" or "sgemm<true>" to warpsim may be
// "void reduce<0>(int *, const int *)", "sgemm<1>", "sgemm" or a mangled name to Nsight Compute.
#pragma once

#include <string>
#include <string_view>

namespace warpsim::import {

/// The name demangled, and without its return type and parameters.
std::string plain_kernel_name(std::string_view spelling);

/// Whether two spellings can name the same kernel. One that leaves out the namespaces or the
/// template arguments, or is cut short with "...", fits every kernel that agrees with the rest. So
/// the relation is symmetric, but not transitive.
bool same_kernel(std::string_view left, std::string_view right);

}  // namespace warpsim::import
