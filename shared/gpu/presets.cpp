#include "shared/gpu/presets.h"

#include <fmt/core.h>

#include <string>

#include "shared/diagnostic.h"
#include "shared/gpu/description.h"
#include "shared/text.h"

namespace warpsim::gpu {
namespace {

struct Card {
  std::string_view id;
  std::string_view description;
};

constexpr Card kCards[] = {
#include "cards.inc"
};

std::vector<Gpu> read_cards() {
  std::vector<Gpu> gpus;
  for (const Card& card : kCards) {
    gpus.push_back(read_description(card.description, fmt::format("{}.gpu", card.id)));
  }
  return gpus;
}

}  // namespace

const std::vector<Gpu>& presets() {
  // Never destroyed: a program's own static destructors may still call CUDA.
  static const auto* const gpus = new std::vector<Gpu>(read_cards());
  return *gpus;
}

const Gpu& preset_named(std::string_view name) {
  const std::string wanted = lower_case(trimmed(name));
  std::vector<std::string> ids;
  for (const Gpu& gpu : presets()) {
    if (wanted == gpu.id || wanted == lower_case(gpu.name)) {
      return gpu;
    }
    ids.push_back(gpu.id);
  }
  const std::string hint = did_you_mean(wanted, ids);
  throw Error(DiagnosticKind::Usage, fmt::format("There is no GPU named \"{}\".", name),
              hint.empty() ? fmt::format("Choose {}.", listed(ids, "or")) : hint);
}

}  // namespace warpsim::gpu
