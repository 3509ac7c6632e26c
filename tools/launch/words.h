// The one table of the words that describe a launch. Flags and launch files are both read by it.
#pragma once

#include <span>

#include "tools/launch/description.h"

namespace warpsim::launch {

struct Word {
  const char* name;
  const char* value_name;
  /// Null for a word whose flag the commands have anyway, for whole programs too.
  const char* help;
  bool repeatable;
  /// Throws an Error.
  void (*apply)(Description& description, const Setting& value);
};

std::span<const Word> words();

}  // namespace warpsim::launch
