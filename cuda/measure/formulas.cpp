#include "cuda/measure/formulas.h"

#include <cmath>
#include <set>
#include <sstream>
#include <string_view>
#include <utility>

namespace warpsim::cuda {
namespace {

/// Where Nsight Compute has a name of its own.
constexpr auto kCuptiFormulas = std::to_array<std::pair<Metric, std::string_view>>({
    {Metric::GlobalLines, "smsp__sass_l1tex_tags_mem_global.sum"},
    {Metric::GlobalSectorsIdeal, "smsp__sass_sectors_mem_global_ideal"},
    {Metric::SharedWavefronts, "sm__sass_l1tex_pipe_lsu_wavefronts_mem_shared.sum"},
    {Metric::SharedConflictWavefronts,
     "smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared - "
     "smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared_ideal"},
});

struct Term {
  double weight;
  std::string counter;
};

/// A weighted sum of counters; or, with a `whole`, one such sum as a percentage of another.
struct Formula {
  std::vector<Term> part;
  std::vector<Term> whole;
};

std::string_view text_of(Metric metric) {
  for (const auto& [which, text] : kCuptiFormulas) {
    if (which == metric) {
      return text;
    }
  }
  return info_of(metric).nsight;
}

Formula formula_of(Metric metric) {
  std::string text(text_of(metric));
  std::erase_if(text, [](char letter) { return letter == '(' || letter == ')'; });
  Formula formula;
  std::vector<Term>* terms = &formula.part;
  double weight = 1;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (word == "/") {
      terms = &formula.whole;
    } else if (word == "-") {
      weight = -weight;
    } else if (word.front() >= '0' && word.front() <= '9') {
      weight *= std::stod(word);
    } else if (word != "+" && word != "*") {
      terms->push_back({std::exchange(weight, 1), word});
    }
  }
  return formula;
}

double sum_of(const std::vector<Term>& terms, const Readings& readings) {
  double sum = 0;
  for (const auto& [weight, counter] : terms) {
    const auto reading = readings.find(counter);
    sum += reading == readings.end() ? NAN : weight * reading->second;
  }
  return sum;
}

}  // namespace

std::vector<std::string> hardware_counters_for(const std::vector<Metric>& metrics) {
  std::set<std::string> counters;
  for (const Metric metric : metrics) {
    const Formula formula = formula_of(metric);
    for (const std::vector<Term>* terms : {&formula.part, &formula.whole}) {
      for (const Term& term : *terms) {
        // A hardware counter's name says how its units add up, as in ".sum".
        if (term.counter.find('.') != std::string::npos) {
          counters.insert(term.counter);
        }
      }
    }
  }
  return {counters.begin(), counters.end()};
}

std::optional<double> value_of(Metric metric, const Readings& readings) {
  const auto [part, whole] = formula_of(metric);
  const double value = whole.empty() ? sum_of(part, readings)
                                     : 100 * sum_of(part, readings) / sum_of(whole, readings);
  return !part.empty() && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace warpsim::cuda
