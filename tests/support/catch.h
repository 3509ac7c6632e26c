// Catch2 under one name for both of its versions: Debian 12 has 2, Ubuntu 24.04 has 3.
#pragma once

#if WARPSIM_CATCH_VERSION >= 3
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
using Catch::Approx;
#else
#include <catch2/catch.hpp>
#endif

#include <string>

/// Matches a string that has `part` somewhere in it.
inline auto has_text(const std::string& part) {
#if WARPSIM_CATCH_VERSION >= 3
  return Catch::Matchers::ContainsSubstring(part);
#else
  return Catch::Matchers::Contains(part);
#endif
}
