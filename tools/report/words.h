// The report's numbers, written for people.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warpsim::report {

/// "1 launch", "2,048 launches".
std::string counted_as(uint64_t number, std::string_view one, std::string_view many);
/// `part` over `whole` with at most one decimal: "4", "18.8".
std::string ratio(double part, double whole = 1);
/// "78%". Only all is "100%", and only none is "0%".
std::string percent(double value);
/// "850 ns", "2.4 us", "31 ms", "1.5 s".
std::string duration(double nanoseconds);

}  // namespace warpsim::report
