// Small text helpers that every part needs for its messages.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "shared/geometry/launch_shape.h"

namespace warpsim {

/// Up to three candidates that `word` could be a misspelling of, nearest first. Case is ignored.
/// Empty when none is near.
std::vector<std::string> nearest_names(std::string_view word,
                                       const std::vector<std::string>& candidates);

/// "a", "a or b", "a, b or c", with "or" as the conjunction.
std::string listed(const std::vector<std::string>& items, std::string_view conjunction);

/// "Did you mean a or b?" for the nearest names, or nothing when none is near.
std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates);

/// "16,384".
std::string with_separators(uint64_t number);

/// "1 block", "1,024 blocks", "2 passes": the plural adds "es" after an s, and else "s".
std::string counted(uint64_t number, std::string_view noun);

/// "1 byte", "512 bytes", "48 KiB", "1.5 MiB": rounded to one decimal.
std::string byte_size(uint64_t bytes);

/// An extent as a launch spells it: "256", "(16, 16)" or "(4, 4, 2)".
std::string extent_text(Dim3 extent);

/// A position with all three coordinates: "(31, 0, 0)".
std::string position_text(Dim3 position);

/// `text` as one word for a shell: in quotes, unless a shell takes it literally as it is.
std::string shell_word(const std::string& text);

/// Undoes the escapes of a path in PTX: a backslash before a character, or before three octal
/// digits.
std::string unescaped_path(std::string_view text);

std::string lower_case(std::string_view text);
std::string capitalized(std::string_view text);
/// `text` without the white space at its ends.
std::string_view trimmed(std::string_view text);
/// Cuts the first line off `text`, and returns it without its ending.
std::string_view take_line(std::string_view& text);

/// The whole declaration that a mangled name stands for; any other name as it is.
std::string demangled(const std::string& name);

/// A kernel's name with its namespaces and template arguments, but no return type or parameters:
/// "_Z5scaleIfEvPT_" gives "scale<float>". A name that is not mangled is returned as it is.
std::string readable_kernel_name(std::string_view mangled);

/// "float*, int" for a mangled name or a declaration, and "void" for a kernel that takes nothing.
/// Empty where it does not tell.
std::string kernel_parameters(std::string_view symbol);

}  // namespace warpsim
