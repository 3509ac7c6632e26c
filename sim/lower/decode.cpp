#include "sim/lower/decode.h"

#include <algorithm>
#include <array>
#include <vector>

#include "shared/support/read_number.h"
#include "sim/lower/legality.h"
#include "sim/lower/spellings.h"

namespace warpsim::lower {
namespace {

using isa::Opcode;
using Words = std::vector<std::string_view>;

Words split(std::string_view text, std::string_view separators) {
  Words words;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of(separators), text.size());
    if (end > 0) {
      words.push_back(text.substr(0, end));
    }
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return words;
}

template <class Range>
bool contains(const Range& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

/// One spelling of one row.
struct Form {
  Opcode opcode;
  /// The name, and then the modifiers that pick the row.
  Words words;
  /// Those allowed as the first type, the second and so on.
  std::vector<Words> types;
  Words modifiers;
  bool takes_vectors = false;
};

std::vector<Form> read_table() {
  std::vector<Form> forms;
  for (const isa::Row& row : isa::kTable) {
    Form form{.opcode = row.opcode, .modifiers = split(row.modifiers, " ")};
    for (const std::string_view types : split(row.types, "/")) {
      form.types.push_back(split(types, " "));
    }
    form.takes_vectors =
        contains(form.modifiers, "vector") ||
        std::ranges::count(row.results, 'v') + std::ranges::count(row.sources, 'v') > 0;
    for (const std::string_view spelling : split(row.mnemonic, "|")) {
      form.words = split(spelling, ".");
      forms.push_back(form);
    }
  }
  std::ranges::stable_sort(forms, std::greater{},
                           [](const Form& form) { return form.words.size(); });
  return forms;
}

/// The forms with the most modifiers come first. Never freed: a launch may come during exit.
const std::vector<Form>& forms() {
  static const auto* const forms = new std::vector<Form>(read_table());
  return *forms;
}

template <class T, size_t N>
bool assign(const std::array<Spelling<T>, N>& spellings, std::string_view word, T& field) {
  const T* value = find_spelled(spellings, word);
  if (value != nullptr) {
    field = *value;
  }
  return value != nullptr;
}

bool apply_flag(const Form& form, std::string_view word, isa::Instruction& instruction) {
  isa::Flag flag{};
  if (!contains(form.modifiers, word) || !assign(kFlagSpellings, word, flag)) {
    return false;
  }
  instruction.flags.add(flag);
  return true;
}

/// Whether the words name more than one member of a group, such as two roundings.
bool has_rivals(const Words& words) {
  const auto count = [&](const auto& spellings) {
    return std::ranges::count_if(
        words, [&](std::string_view word) { return find_spelled(spellings, word) != nullptr; });
  };
  return std::max({count(kRoundingSpellings) + count(kIntegerRoundingSpellings),
                   count(kCompareSpellings), count(kSpaceSpellings), count(kOrderSpellings),
                   count(kScopeSpellings), count(kGeometrySpellings), count(kDimensionSpellings),
                   count(kMapFieldSpellings),
                   count(kVectorSpellings) + std::ranges::count(words, "b128"),
                   count(kCombineSpellings) - std::ranges::count(words, "popc")}) > 1;
}

/// Reads a word such as m16n8k8.
bool read_shape(std::string_view word, isa::MatrixShape& shape) {
  const Words numbers = split(word, "mnk");
  if (!word.starts_with('m') || numbers.size() != 3) {
    return false;
  }
  const auto number = [&](size_t index) {
    return read_number<uint16_t>(numbers[index]).value_or(0);
  };
  shape = {number(0), number(1), number(2)};
  return shape.m != 0 && shape.n != 0 && shape.k != 0;
}

/// Takes .row and .col out of `words`. Unlike other modifiers, they count by their order.
void take_layouts(Words& words, isa::Instruction& instruction) {
  isa::Flag flag = isa::Flag::ColumnMajor;
  for (const std::string_view word : words) {
    if (word == "col") {
      instruction.flags.add(flag);
    }
    if (word == "col" || word == "row") {
      flag = isa::Flag::ColumnMajorB;
    }
  }
  std::erase(words, "row");
  std::erase(words, "col");
}

/// Returns whether the form allows the word.
bool apply_modifier(const Form& form, std::string_view word, isa::Instruction& instruction) {
  const auto allows = [&](std::string_view group) { return contains(form.modifiers, group); };
  if (allows("rounding") && assign(kIntegerRoundingSpellings, word, instruction.rounding)) {
    instruction.flags.add(isa::Flag::ToInteger);
    return true;
  }
  if (word == "shared::cluster") {
    instruction.flags.add(isa::Flag::OfCluster);
  }
  if (word == "cg" || word == "cv" || word == "L1::no_allocate") {
    instruction.flags.add(isa::Flag::PastL1);
  }
  return apply_flag(form, word, instruction) ||
         (allows("shape") && read_shape(word, instruction.shape)) ||
         (allows("geometry") && assign(kGeometrySpellings, word, instruction.geometry)) ||
         (allows("dimensions") && assign(kDimensionSpellings, word, instruction.dimensions)) ||
         (allows("field") && assign(kMapFieldSpellings, word, instruction.map_field)) ||
         (allows("rounding") && assign(kRoundingSpellings, word, instruction.rounding)) ||
         (allows("compare") && assign(kCompareSpellings, word, instruction.compare)) ||
         (allows("combine") && assign(kCombineSpellings, word, instruction.combine)) ||
         (allows("space") && assign(kSpaceSpellings, word, instruction.space)) ||
         (allows("order") && assign(kOrderSpellings, word, instruction.order)) ||
         (allows("scope") && assign(kScopeSpellings, word, instruction.scope)) ||
         (form.takes_vectors && assign(kVectorSpellings, word, instruction.elements)) ||
         (allows("hint") && contains(kHintSpellings, word));
}

/// What PTX means where a modifier is left out.
isa::Instruction with_defaults(Opcode opcode, std::string_view name) {
  isa::Instruction instruction{.opcode = opcode};
  if (opcode == Opcode::Atomic || opcode == Opcode::Reduce) {
    instruction.order = isa::Order::Relaxed;
    instruction.scope = isa::Scope::Gpu;
  } else if (opcode == Opcode::Fence) {
    instruction.order = name == "membar" ? isa::Order::Sequential : isa::Order::AcqRel;
  } else if (instruction.unit() == isa::Unit::Barrier && name == "bar") {
    instruction.flags.add(isa::Flag::Aligned);
  }
  return instruction;
}

std::optional<isa::Instruction> fit(const Form& form, Words words) {
  isa::Instruction instruction = with_defaults(form.opcode, words.front());
  for (const std::string_view word : form.words) {
    const auto found = std::ranges::find(words, word);
    if (found == words.end()) {
      return std::nullopt;
    }
    words.erase(found);
  }
  for (size_t i = 1; i < form.words.size(); ++i) {
    apply_flag(form, form.words[i], instruction);
  }
  if (contains(form.modifiers, "layout")) {
    take_layouts(words, instruction);
  }
  const std::array types = {&instruction.type, &instruction.source_type, &instruction.third_type,
                            &instruction.fourth_type};
  size_t type_count = 0;
  for (const std::string_view word : words) {
    if (type_count < form.types.size() && contains(form.types[type_count], word) &&
        assign(kTypeSpellings, word, *types.at(type_count))) {
      ++type_count;
    } else if (word == "b128" && type_count == 0 && contains(form.modifiers, word)) {
      instruction.type = isa::Type::B64;
      instruction.elements = 2;
      ++type_count;
    } else if (!apply_modifier(form, word, instruction)) {
      return std::nullopt;
    }
  }
  // cvt.pack names its third type only if it has a third source.
  const size_t needed = form.types.size() - (form.opcode == Opcode::CvtPack ? 1 : 0);
  if (type_count < needed || has_rivals(words) || writes_read_only_space(instruction)) {
    return std::nullopt;
  }
  return instruction;
}

std::optional<Decoded> look_up(std::string_view mnemonic) {
  const std::string compact = compact_mnemonic(mnemonic);
  const Words words = split(compact, ".");
  const std::string_view name = words.front();
  for (const Form& form : forms()) {
    if (form.words.front() != name) {
      continue;
    }
    if (const auto instruction = fit(form, words); instruction && is_legal(*instruction, words)) {
      return Decoded{.instruction = *instruction,
                     .has_cache_policy = contains(words, "L2::cache_hint"),
                     .reads_carry = name == "addc" || name == "subc" || name == "madc",
                     .writes_carry = instruction->has(isa::Flag::Cc)};
    }
  }
  return std::nullopt;
}

/// For sm_1x, single precision flushes subnormal numbers, and mad rounds, without a word of either.
std::optional<Decoded> look_up_for_first_generation(std::string_view mnemonic) {
  std::string spelled = compact_mnemonic(mnemonic);
  if (spelled.starts_with("mad.f32") || spelled.starts_with("mad.sat.f32")) {
    spelled.insert(spelled.find('.'), ".rn");
  }
  std::optional<Decoded> flushing;
  if (const size_t type = spelled.find(".f32"); type != std::string::npos) {
    flushing = look_up(std::string(spelled).insert(type, ".ftz"));
  }
  return flushing ? flushing : look_up(spelled);
}

}  // namespace

std::string compact_mnemonic(std::string_view mnemonic) {
  std::string compact(mnemonic);
  std::erase_if(compact, [](char c) { return c <= ' '; });
  return compact;
}

bool writes_read_only_space(const isa::Instruction& instruction) {
  return instruction.unit() == isa::Unit::Memory && instruction.opcode != Opcode::Load &&
         (instruction.space == isa::Space::Constant ||
          instruction.space == isa::Space::KernelParameter);
}

const std::optional<Decoded>& Decoder::decode(std::string_view mnemonic) {
  const auto [entry, is_new] = known_.try_emplace(mnemonic);
  if (is_new) {
    entry->second =
        is_first_generation_ ? look_up_for_first_generation(mnemonic) : look_up(mnemonic);
  }
  return entry->second;
}

}  // namespace warpsim::lower
