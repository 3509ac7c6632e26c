// Finds the row of the instruction table that a mnemonic means.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "sim/isa/instruction.h"

namespace warpsim::lower {

struct Decoded {
  /// The opcode and the modifiers, but no operands.
  isa::Instruction instruction;
  /// The PTX has one more source than the table: a cache policy, which changes no result.
  bool has_cache_policy = false;
  /// The table has one more source or result than the PTX: the hidden carry.
  bool reads_carry = false;
  bool writes_carry = false;
};

/// The mnemonic without the blanks that may stand between its modifiers.
std::string compact_mnemonic(std::string_view mnemonic);

/// Whether it would change constant memory or a kernel's parameters, which PTX does not allow.
bool writes_read_only_space(const isa::Instruction& instruction);

/// Remembers its answers, so each mnemonic must outlive it.
class Decoder {
 public:
  /// `target` is the module's, as in "sm_90".
  explicit Decoder(std::string_view target = {})
      : is_first_generation_(target.size() == 5 && target.starts_with("sm_1")) {}

  /// There is no answer for what the table does not allow.
  const std::optional<Decoded>& decode(std::string_view mnemonic);

 private:
  bool is_first_generation_;
  std::unordered_map<std::string_view, std::optional<Decoded>> known_;
};

}  // namespace warpsim::lower
