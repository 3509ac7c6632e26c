// The profile as JSON, whole and in pieces. docs/profile.md describes the format.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "shared/profile/profile.h"

namespace warpsim {

/// The text of a profile's file.
std::string profile_text(const Profile& profile);

/// `json` on one line, without the line's end. Bytes that are not UTF-8 become U+FFFD.
std::string json_line(const nlohmann::json& json);

// nlohmann::json finds these by itself: `json = launch`, and `json.get<LaunchRecord>()`. Reading
// throws a std::exception where the JSON is not such a piece.
void to_json(nlohmann::json& json, const Metrics& metrics);
void to_json(nlohmann::json& json, const ProfiledDevice& device);
void to_json(nlohmann::json& json, const LaunchRecord& launch);
void to_json(nlohmann::json& json, const KernelCounts& counts);
void to_json(nlohmann::json& json, const KernelDetail& detail);
void to_json(nlohmann::json& json, const CopyRecord& copy);
void to_json(nlohmann::json& json, const Diagnostic& diagnostic);

void from_json(const nlohmann::json& json, Metrics& metrics);
void from_json(const nlohmann::json& json, ProfiledDevice& device);
void from_json(const nlohmann::json& json, LaunchRecord& launch);
void from_json(const nlohmann::json& json, KernelCounts& counts);
void from_json(const nlohmann::json& json, KernelDetail& detail);
void from_json(const nlohmann::json& json, CopyRecord& copy);
void from_json(const nlohmann::json& json, Diagnostic& diagnostic);

}  // namespace warpsim
