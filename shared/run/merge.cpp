#include "shared/run/merge.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

#include "shared/files.h"
#include "shared/profile/json.h"
#include "shared/run/folder.h"
#include "shared/run/record_file.h"

namespace warpsim {
namespace {

using record_file::Kind;
using record_file::take;

/// Launches, each with its place in the run.
using NumberedLaunches = std::vector<std::pair<uint64_t, LaunchRecord>>;

template <class T>
T parsed(std::string_view json) {
  return nlohmann::json::parse(json).get<T>();
}

/// Reads the file of one process.
class RecordReader {
 public:
  RecordReader(MergedRun& run, NumberedLaunches& launches) : run_(run), launches_(launches) {}

  void read(const std::string& path) {
    const std::string contents = try_read_file(path).value_or("");
    std::string_view rest = contents;
    try {
      while (const std::optional<record_file::Frame> frame = record_file::take_frame(rest)) {
        accept(*frame);
      }
    } catch (const std::exception&) {
      run_.profile.add(Diagnostic{
          .kind = DiagnosticKind::System,
          .cause = "A process's records are damaged, so the profile is incomplete.",
          .remedy = "Does the program write to a file descriptor that it has not opened?"});
    }
    add_details();
  }

 private:
  struct Group {
    record_file::Group identity;
    Metrics last_metrics;
    std::optional<KernelCounts> counts;
    std::vector<WarpTrace> traces;
  };

  void accept(record_file::Frame frame) {
    switch (frame.kind) {
      case Kind::Kernel:
        kernels_.push_back(parsed<KernelDetail>(frame.payload));
        break;
      case Kind::Group:
        groups_.push_back({take<record_file::Group>(frame.payload).value()});
        break;
      case Kind::Launch:
        accept_launch(frame.payload);
        break;
      case Kind::Counts:
        accept_counts(frame.payload);
        break;
      case Kind::Traces:
        accept_traces(frame.payload);
        break;
      case Kind::Copy:
        run_.profile.copies.push_back(take<CopyRecord>(frame.payload).value());
        break;
      case Kind::Buffer:
        run_.profile.buffers.push_back(parsed<BufferRecord>(frame.payload));
        break;
      case Kind::ChosenTrace:
        run_.profile.trace = parsed<Trace>(frame.payload);
        break;
      case Kind::Diagnostic:
        run_.profile.add(parsed<Diagnostic>(frame.payload));
        break;
      case Kind::UnchosenKernel:
        run_.unchosen_kernels.emplace(frame.payload);
        break;
    }
  }

  void accept_launch(std::string_view payload) {
    const auto head = take<record_file::Launch>(payload).value();
    Group& group = groups_.at(head.group);
    const KernelDetail& kernel = kernels_.at(group.identity.kernel);
    if (!head.metrics_repeat) {
      group.last_metrics = record_file::decode_metrics(payload);
    }
    launches_.emplace_back(head.order,
                           LaunchRecord{.kernel = kernel.kernel,
                                        .mangled_name = kernel.mangled_name,
                                        .shape = group.identity.shape,
                                        .process = group.identity.process,
                                        .device = head.device,
                                        .stream = head.stream,
                                        .finished = head.finished,
                                        .metrics = group.last_metrics,
                                        .residency = head.residency,
                                        .caveats = record_file::decode_caveats(head.caveats),
                                        .sampled_blocks = head.sampled_blocks,
                                        .estimate = head.estimate,
                                        .start_ns = head.start_ns});
  }

  void accept_counts(std::string_view payload) {
    Group& group = groups_.at(take<uint32_t>(payload).value());
    if (!group.counts) {
      group.counts.emplace();
    }
    *group.counts += parsed<KernelCounts>(payload);
  }

  void accept_traces(std::string_view payload) {
    Group& group = groups_.at(take<uint32_t>(payload).value());
    keep_more_divergent(group.traces, parsed<std::vector<WarpTrace>>(payload));
  }

  void add_details() {
    for (Group& group : groups_) {
      if (group.counts) {
        KernelDetail detail = kernels_.at(group.identity.kernel);
        detail.shape = group.identity.shape;
        detail.counts = *std::move(group.counts);
        detail.traces = std::move(group.traces);
        run_.profile.add(std::move(detail));
      }
    }
  }

  MergedRun& run_;
  NumberedLaunches& launches_;
  std::vector<KernelDetail> kernels_;
  std::vector<Group> groups_;
};

}  // namespace

MergedRun merge_records(const std::string& folder) {
  MergedRun run;
  NumberedLaunches launches;
  for (const std::string& path : files_in(folder, run_folder::kRecordsSuffix)) {
    RecordReader(run, launches).read(path);
  }
  std::sort(launches.begin(), launches.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  run.profile.launches.reserve(launches.size());
  for (auto& [order, launch] : launches) {
    run.profile.launches.push_back(std::move(launch));
  }
  for (BufferRecord& buffer : run.profile.buffers) {
    buffer.bytes = try_read_file(folder + "/" + buffer.digest + run_folder::kBufferSuffix);
  }
  if (try_read_file(folder + "/" + run_folder::kIncompleteFile)) {
    run.profile.add(Diagnostic{
        .kind = DiagnosticKind::System,
        .cause = "A process could not record all that it did, so the profile is incomplete.",
        .remedy = "If the disk is full, set TMPDIR to a folder with room."});
  }
  run.profile.load_sources();
  return run;
}

}  // namespace warpsim
