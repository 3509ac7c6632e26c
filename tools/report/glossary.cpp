// Explains the metrics, from their registry.
#include <fmt/core.h>

#include "tools/report/page.h"
#include "tools/report/terminal.h"

namespace warpsim::report {
namespace {

constexpr size_t kTermColumns = 12;

void put_term(Page& page, std::string_view term, std::string_view meaning) {
  page.prose(kIndent, kIndent + kTermColumns, {{padded(term, kTermColumns), Ink::Bold}, {meaning}});
}

void put_words(Page& page) {
  page.line(0, {{"Words", Ink::Bold}});
  put_term(page, "warp", "32 threads of a block that run each instruction together.");
  put_term(page, "lane", "One thread's place in its warp.");
  put_term(page, "SM", "One of a GPU's processors. It holds several blocks at a time.");
  put_term(page, "request", "One memory instruction of one warp.");
  put_term(page, "sector", "An aligned piece of 32 bytes, the least that global memory moves.");
  put_term(page, "wavefront", "One pass of shared memory over its 32 banks.");
  put_term(page, "PTX",
           "What nvcc makes of a kernel, and warpsim runs. ptxas turns it into machine code.");
  page.gap();
  page.line(0, {{"Classes", Ink::Bold}});
  put_term(page, name_of(MetricClass::Exact),
           "Follows from the addresses and the launch, and should equal the hardware's count.");
  put_term(page, name_of(MetricClass::PtxLevel),
           "Counted truly, but in the PTX. The machine code has other instructions and branches.");
  put_term(page, name_of(MetricClass::Estimate), "Comes from a model of the hardware.");
}

void put_metric(Page& page, const MetricInfo& info) {
  page.gap();
  page.line(0, {{info.name, Ink::Bold},
                {fmt::format("  ({}, {})", info.unit, name_of(info.metric_class))}});
  page.prose(kIndent, info.meaning);
  page.prose(kIndent, 2 * kIndent,
             {{"Nsight Compute: ", Ink::Faint}, {info.nsight.empty() ? "none" : info.nsight}});
}

}  // namespace

std::string render_glossary(const Style& style, std::span<const Metric> metrics) {
  Page page(style);
  if (metrics.empty()) {
    put_words(page);
    for (const MetricInfo& info : kMetrics) {
      put_metric(page, info);
    }
  }
  for (const Metric metric : metrics) {
    put_metric(page, info_of(metric));
  }
  return page.text();
}

}  // namespace warpsim::report
