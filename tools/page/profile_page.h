// The page of one profile. However large the profile is, the page has a few MB: it keeps what
// matters most, and says what it left out.
#pragma once

#include <string>

#include "shared/profile/profile.h"

namespace warpsim::page {

std::string profile_page(const Profile& profile);

}  // namespace warpsim::page
