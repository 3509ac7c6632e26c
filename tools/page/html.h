// Puts the files of web/ and a report's data together into one HTML file.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace warpsim::page {

/// `data` is the Report of web/types.js. Its strings may hold any bytes, and stay text.
std::string html_of(const nlohmann::json& data);

}  // namespace warpsim::page
