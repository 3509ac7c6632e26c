// The profile: all that is known about one run of a program, on either backend. Every view reads
// it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "shared/diagnostic.h"
#include "shared/element_type.h"
#include "shared/gpu/occupancy.h"
#include "shared/launch_shape.h"
#include "shared/profile/detail.h"
#include "shared/profile/estimate.h"
#include "shared/profile/metrics.h"
#include "shared/profile/trace.h"

namespace warpsim {

inline constexpr int kProfileFormat = 1;

enum class ProfileSource : uint8_t { Simulated, Measured };

struct ProfiledDevice {
  std::string name;  // As the card calls itself.
  uint32_t sm_count = 0;
  /// Known only of a real card: "9.0", its top clock, and the latest CUDA that its driver runs.
  std::string compute_capability;
  uint32_t clock_khz = 0;
  std::string driver_cuda_version;
  /// Known only of a simulated one: the text that gpu::read_description() takes.
  std::string description;

  bool operator==(const ProfiledDevice&) const = default;
};

/// How many blocks of a launch fit on an SM, and why no more do.
struct Residency {
  uint32_t blocks_per_sm = 0;
  gpu::OccupancyLimit limit = gpu::OccupancyLimit::Threads;

  bool operator==(const Residency&) const = default;
};

/// Why a GPU may count some accesses differently than the PTX spells them.
enum class CaveatReason : uint8_t {
  Polling,        // A loop waits for another thread, so its rounds depend on timing.
  Recursion,      // Lanes at different depths of a call meet in ways that ptxas decides.
  SharedAtomics,  // The machine code may retry them in a loop, or combine their lanes.
  MergedAtomics,  // ptxas lets one lane do an atomic for the whole warp.
  UnrolledLoop,   // ptxas unrolls a loop again, which regroups lanes that leave it apart.
};

/// A known reason for a simulated launch's counts of one kind of access to differ from a GPU's.
struct Caveat {
  CaveatReason reason = CaveatReason::Polling;
  MemorySpace space = MemorySpace::Global;
  MemoryOperation operation = MemoryOperation::Load;

  auto operator<=>(const Caveat&) const = default;
};

struct LaunchRecord {
  std::string kernel;  // The readable name, without parameters: "scale<float>".
  std::string mangled_name;
  LaunchShape shape;
  uint32_t process = 0;
  uint32_t device = 0;
  uint64_t stream = 0;
  /// False where a fault or the program's end cut it short. The metrics are then those so far.
  bool finished = true;
  Metrics metrics;
  std::optional<Residency> residency;
  std::vector<Caveat> caveats;  // In rising order.
  /// Where only some blocks ran, their number. The counts are then scaled up to the whole grid.
  uint64_t sampled_blocks = 0;
  /// What the model makes `duration_ns` of.
  std::optional<TimeEstimate> estimate;
  /// On the clock of TimeSpan. Measured launches have it where no counters were read.
  std::optional<uint64_t> start_ns;

  bool operator==(const LaunchRecord&) const = default;
};

enum class CopyDirection : uint8_t { HostToDevice, DeviceToHost, DeviceToDevice, HostToHost };

enum class CopyCause : uint8_t {
  Call,
  // Managed memory moves for these.
  Prefetch,
  FirstTouch,  // The time is part of the launch's.
};

struct CopyRecord {
  CopyDirection direction = CopyDirection::HostToDevice;
  uint64_t bytes = 0;
  /// Whether the host's side is page-locked.
  bool pinned = false;
  uint32_t process = 0;
  uint32_t device = 0;
  uint64_t stream = 0;
  CopyCause cause = CopyCause::Call;
  /// Measured, or estimated along with the launches'.
  std::optional<TimeSpan> time;

  bool operator==(const CopyRecord&) const = default;
};

/// A buffer of a kernel without host code, as the launch left it.
struct BufferRecord {
  std::string name;
  ElementType type = ElementType::F32;
  uint32_t width = 1;  // The numbers in an element.
  uint64_t count = 0;  // Of elements.
  /// A hash of its bytes, in hexadecimal.
  std::string digest;
  /// Whether the kernel left it otherwise than it found it.
  bool changed = false;
  /// Only of a run that was asked to keep them, and never in a profile's file.
  std::optional<std::string> bytes;

  bool operator==(const BufferRecord&) const = default;
};

enum class BudgetVerdict : uint8_t {
  Met,
  Missed,
  // These could not be judged, and fail too.
  NoLaunch,
  AbsentMetric,
  Unfinished,
};

/// The launch of a kernel that missed a budget by most.
struct BudgetMiss {
  std::string kernel;
  uint64_t launch = 0;           // An index into Profile::launches.
  uint64_t missed_launches = 0;  // Of this kernel.
  /// The part of the requirement that is out of bounds. A value is absent where it is infinite.
  std::string quantity;
  std::optional<double> value;
  /// The line that is most to blame, if one is, and the quantity for that line alone.
  SourceLocation line;
  std::optional<double> line_value;

  bool operator==(const BudgetMiss&) const = default;
};

/// What came of one --require.
struct BudgetResult {
  std::string requirement;  // As it was written.
  BudgetVerdict verdict = BudgetVerdict::Met;
  /// Those that it is for; of them, those where it came to 0 / 0; and those that were sampled.
  uint64_t launches = 0;
  uint64_t idle_launches = 0;
  uint64_t sampled_launches = 0;
  std::vector<BudgetMiss> misses;
  /// Why it could not be judged, in whole sentences.
  std::string obstacle;

  bool operator==(const BudgetResult&) const = default;
};

struct Profile {
  ProfileSource source = ProfileSource::Simulated;
  ProfiledDevice device;
  std::vector<LaunchRecord> launches;  // In launch order.
  /// A launch's detail is the one with its mangled name and shape.
  std::vector<KernelDetail> details;
  std::vector<CopyRecord> copies;
  std::vector<BufferRecord> buffers;
  std::vector<BudgetResult> budgets;
  /// A warp of the first launch, if one was asked for and the launch has it.
  std::optional<Trace> trace;
  /// What the program did wrong, and notes.
  std::vector<Diagnostic> findings;
  /// Why warpsim could not do its job.
  std::vector<Diagnostic> failures;
  /// The text of each source file, by the path that details and diagnostics give.
  std::map<std::string, std::string> sources;

  /// Adds to the detail of the same kernel, code and shape, or starts one.
  void add(KernelDetail detail);
  /// Files it as a finding or a failure. A repeat at the same place only raises the first's count.
  void add(Diagnostic diagnostic);
  /// Reads into `sources` the user's files that are named, leaving out those that cannot be read.
  void load_sources();
};

}  // namespace warpsim
