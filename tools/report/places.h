// Places in the user's source: their short names, and the text that stands there.
#pragma once

#include <string>

#include "shared/profile/profile.h"
#include "tools/report/page.h"

namespace warpsim::report {

/// "a.cu:12", without the file's folder.
std::string short_place(const SourceLocation& location);

/// A line's number and its text, if the place is known.
void put_place(Page& page, const SourceLocation& location, const Profile& profile);

/// The text of a line without its indentation, or nothing where the profile does not have it.
std::string source_line(const Profile& profile, const SourceLocation& location);

}  // namespace warpsim::report
