// Numbers, shapes and names, written for people.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "shared/launch_shape.h"

namespace warpsim::report {

/// "16,384", whatever the locale.
std::string grouped(uint64_t number);
/// "1 block", "2,048 blocks". Without `plural`, that is `singular` with an s.
std::string counted(uint64_t number, std::string_view singular, std::string_view plural = {});
/// `part` over `whole` with at most one decimal: "4", "18.8".
std::string ratio(double part, double whole = 1);
/// "78%". Only all is "100%", and only none is "0%".
std::string percent(double value);
/// "512 bytes", "1.5 MiB".
std::string byte_size(uint64_t bytes);
/// "256", or "(16, 16)".
std::string extent(const Dim3& dim);
/// "(5, 0, 0)".
std::string position(const Dim3& dim);

}  // namespace warpsim::report
