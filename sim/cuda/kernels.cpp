#include "sim/cuda/kernels.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "shared/gpu/clusters.h"
#include "shared/support/text.h"
#include "sim/cuda/call_site.h"
#include "sim/cuda/process.h"

namespace warpsim::cuda {
namespace {

using device::Kernel;
using gpu::LaunchLimit;
using Verdict = std::optional<gpu::IllegalLaunch>;

constexpr Dim3 kNoCluster{0, 0, 0};
constexpr int kNoPreference = -1;

/// From the kernel's declaration, or else from its attributes.
Dim3 required_cluster_of(const Kernel& kernel) {
  return kernel.declaration().required_cluster.value_or(kernel.attributes.get().cluster);
}

void set_cluster_side(Kernel& kernel, uint32_t Dim3::*side, int value) {
  const std::optional<Dim3> declared = kernel.declaration().required_cluster;
  require(value >= 0 && (!declared || std::cmp_equal((*declared).*side, value)));
  kernel.attributes.with([&](Kernel::Attributes& held) { held.cluster.*side = value; });
}

/// The first preference of these holds: the launch's, the kernel's two, and the device's.
gpu::BlockDemand demand_of(Devices& devices, const LaunchParams& launch) {
  const Kernel::Attributes attributes = launch.kernel->attributes.get();
  const binary::KernelResources& resources = launch.kernel->resources();
  gpu::BlockDemand block{launch.shape.block.volume(), resources.registers_per_thread,
                         resources.static_shared_bytes + launch.shape.dynamic_shared_bytes};
  for (const std::optional<uint32_t> percent :
       {launch.attributes.find<uint32_t>(Attribute::CarveOut), attributes.carve_out_percent,
        attributes.cache_config_percent, carve_out_percent_of(devices.cache_config())}) {
    block.carve_out_percent = block.carve_out_percent ? block.carve_out_percent : percent;
  }
  return block;
}

/// The occupancy calls allow the default size of shared memory to a kernel that opted for less.
uint32_t blocks_per_sm(Devices& devices, const LaunchParams& launch) {
  const gpu::Architecture& architecture = launch.kernel->architecture();
  gpu::KernelDemand by_default = launch.kernel->demand();
  by_default.max_dynamic_shared_bytes.reset();
  const uint64_t most =
      std::max(gpu::max_dynamic_shared_bytes(architecture, by_default),
               gpu::max_dynamic_shared_bytes(architecture, launch.kernel->demand()));
  require(launch.shape.block.volume() > 0);
  return launch.shape.dynamic_shared_bytes > most
             ? 0
             : gpu::occupancy_of(architecture, demand_of(devices, launch)).blocks_per_sm;
}

/// With __block_size__, a launch gives its grid in clusters and may leave its block at one thread.
LaunchShape shape_in_blocks(const ptx::Function& declaration, LaunchShape shape) {
  if (declaration.blocks_are_clusters) {
    const Dim3 cluster = declaration.required_cluster.value_or(Dim3{});
    const auto times = [](uint64_t side, uint64_t blocks) {
      return static_cast<uint32_t>(
          std::min<uint64_t>(side * blocks, std::numeric_limits<uint32_t>::max()));
    };
    shape.grid = {times(shape.grid.x, cluster.x), times(shape.grid.y, cluster.y),
                  times(shape.grid.z, cluster.z)};
    shape.block =
        shape.block == Dim3{} ? declaration.required_threads.value_or(Dim3{}) : shape.block;
  }
  return shape;
}

std::optional<Dim3> cluster_of(const LaunchParams& launch) {
  Dim3 size = launch.attributes.find<Dim3>(Attribute::ClusterSize).value_or(kNoCluster);
  size = size == kNoCluster ? required_cluster_of(*launch.kernel) : size;
  return size == kNoCluster ? std::nullopt : std::optional(size);
}

Verdict check_cluster(const gpu::Gpu& gpu, const LaunchParams& launch, Dim3 grid) {
  const ptx::Function& declaration = launch.kernel->declaration();
  const std::optional<Dim3> size = cluster_of(launch);
  const Dim3 preferred =
      launch.attributes.find<Dim3>(Attribute::PreferredClusterSize).value_or(kNoCluster);
  if (!size) {
    if (declaration.explicit_cluster || preferred != kNoCluster) {
      return gpu::illegal(LaunchLimit::Cluster, "The launch needs a cluster size, and has none.",
                          "Give it cudaLaunchAttributeClusterDimension, or put the size in "
                          "__cluster_dims__.");
    }
    return std::nullopt;
  }
  if (const Dim3 required = required_cluster_of(*launch.kernel);
      required != kNoCluster && required != *size) {
    return gpu::illegal(LaunchLimit::Cluster,
                        fmt::format("The cluster is {}, but the kernel requires {}.",
                                    extent_text(*size), extent_text(required)),
                        "Give the launch the same size, or none.");
  }
  if (declaration.max_cluster_blocks && size->volume() > *declaration.max_cluster_blocks) {
    return gpu::illegal(
        LaunchLimit::Cluster,
        fmt::format("The cluster is {}, but the kernel's __launch_bounds__ allow {}.",
                    extent_text(*size), counted(*declaration.max_cluster_blocks, "block")),
        "Use smaller clusters, or raise the third number in __launch_bounds__.");
  }
  const bool allows_large = launch.kernel->attributes.get().non_portable_clusters != 0;
  Verdict verdict = gpu::check_cluster(gpu, grid, *size, allows_large);
  if (!verdict && preferred != kNoCluster) {
    verdict = gpu::check_cluster(gpu, grid, preferred, allows_large);
  }
  return verdict;
}

Status status_for(LaunchLimit limit) {
  constexpr int kCuda13 = 13000;
  switch (limit) {
    case LaunchLimit::Registers:
      return Status::LaunchOutOfResources;
    case LaunchLimit::LaunchBounds:
    case LaunchLimit::SharedMemory:
      return Status::InvalidValue;
    case LaunchLimit::Cluster:
      return Status::InvalidClusterSize;
    case LaunchLimit::Cooperative:
      return Status::CooperativeLaunchTooLarge;
    default:
      return toolkit_version() >= kCuda13 ? Status::InvalidValue : Status::InvalidConfiguration;
  }
}

void refuse_if_illegal(Verdict verdict, const Kernel& kernel) {
  if (verdict) {
    verdict->diagnostic.kernel = kernel.name();
    verdict->diagnostic.location = call_site();
    report(verdict->diagnostic);
    throw Refusal{status_for(verdict->limit), true};
  }
}

}  // namespace

int attribute_of(const Kernel& kernel, KernelAttribute attribute) {
  const gpu::Architecture& architecture = kernel.architecture();
  const binary::KernelResources& resources = kernel.resources();
  const Kernel::Attributes set = kernel.attributes.get();
  gpu::KernelDemand demand = kernel.demand();
  demand.required_block.reset();
  using enum KernelAttribute;
  // clang-format off
  switch (attribute) {
    case MaxThreadsPerBlock:      return gpu::max_threads_per_block(architecture, demand);
    case StaticSharedBytes:       return resources.static_shared_bytes;
    case ConstantBytes:           return resources.constant_bytes;
    case LocalBytes:              return resources.local_bytes;
    case Registers:               return resources.registers_per_thread;
    case PtxVersion:              return kernel.ptx_architecture();
    case BinaryVersion:           return architecture.number();
    case CachesInL1:              return 0;
    case MaxDynamicSharedBytes:   return gpu::max_dynamic_shared_bytes(architecture, demand);
    case CarveOut:                return set.carve_out_percent.value_or(kNoPreference);
    case NeedsClusterSize:        return kernel.declaration().explicit_cluster ? 1 : 0;
    case ClusterWidth:            return required_cluster_of(kernel).x;
    case ClusterHeight:           return required_cluster_of(kernel).y;
    case ClusterDepth:            return required_cluster_of(kernel).z;
    case NonPortableClusters:     return set.non_portable_clusters;
    case ClusterSchedulingPolicy: return set.cluster_scheduling_policy;
  }
  // clang-format on
  throw Refusal{Status::InvalidValue};
}

void set_attribute(Kernel& kernel, int id, int value) {
  const auto set = [&](auto member, const auto& to) {
    kernel.attributes.with([&](Kernel::Attributes& held) { held.*member = to; });
  };
  switch (checked(id, KernelAttribute::ClusterSchedulingPolicy)) {
    case KernelAttribute::MaxDynamicSharedBytes:
      require(value >= 0 && value + kernel.resources().static_shared_bytes <=
                                kernel.architecture().max_shared_bytes_per_block_opt_in);
      return set(&Kernel::Attributes::max_dynamic_shared_bytes, value);
    case KernelAttribute::CarveOut:
      require(value >= kNoPreference && value <= 100);
      return set(&Kernel::Attributes::carve_out_percent,
                 value == kNoPreference ? std::nullopt : std::optional<uint32_t>(value));
    case KernelAttribute::ClusterWidth:
      return set_cluster_side(kernel, &Dim3::x, value);
    case KernelAttribute::ClusterHeight:
      return set_cluster_side(kernel, &Dim3::y, value);
    case KernelAttribute::ClusterDepth:
      return set_cluster_side(kernel, &Dim3::z, value);
    case KernelAttribute::NonPortableClusters:
      return set(&Kernel::Attributes::non_portable_clusters, value);
    case KernelAttribute::ClusterSchedulingPolicy:
      require(value >= 0 && value <= 2);
      return set(&Kernel::Attributes::cluster_scheduling_policy, value);
    default:
      throw Refusal{Status::InvalidValue};
  }
}

void set_cache_config(Kernel& kernel, CacheConfig config) {
  kernel.attributes.with(
      [&](Kernel::Attributes& held) { held.cache_config_percent = carve_out_percent_of(config); });
}

uint32_t blocks_per_sm(Devices& devices, const KernelPtr& kernel, int threads,
                       uint64_t shared_bytes) {
  require(threads > 0);
  return blocks_per_sm(devices,
                       {kernel, nullptr, {{}, {static_cast<uint32_t>(threads)}, shared_bytes}});
}

// CUDA's answer leaves out the system's reserve, so it can be too much for that many blocks.
uint64_t shared_bytes_for(Devices& devices, const KernelPtr& kernel, int blocks, int threads) {
  require(blocks > 0 && std::cmp_less_equal(blocks, blocks_per_sm(devices, kernel, threads, 0)));
  const gpu::Architecture& architecture = kernel->architecture();
  const uint64_t most = gpu::max_dynamic_shared_bytes(architecture, kernel->demand());
  if (blocks == 1) {
    return most;
  }
  uint64_t share = gpu::carve_out_bytes_for(architecture, demand_of(devices, {kernel})) / blocks;
  share -= share % architecture.shared_allocation_unit_bytes;
  return std::min(most, share - std::min(share, kernel->resources().static_shared_bytes));
}

uint32_t resident_clusters(Devices& devices, const LaunchParams& launch) {
  require(launch.shape.grid.volume() > 0);
  const uint32_t blocks = blocks_per_sm(devices, launch);
  require(!check_cluster(devices.gpu(), launch, launch.shape.grid), Status::InvalidClusterSize);
  const std::optional<Dim3> size = cluster_of(launch);
  return size ? gpu::resident_clusters(devices.gpu(), blocks, size->volume()) : 0;
}

// A GPU's answer does not heed the size that the kernel requires or allows.
uint32_t largest_cluster(Devices& devices, const LaunchParams& launch) {
  require(launch.shape.grid.volume() > 0);
  const uint32_t most = gpu::max_cluster_blocks(
      devices.gpu(), launch.kernel->attributes.get().non_portable_clusters != 0);
  require(required_cluster_of(*launch.kernel).volume() <= most, Status::InvalidClusterSize);
  return blocks_per_sm(devices, launch) == 0 ? 0 : most;
}

BlockSizeChoice best_block_size(Devices& devices, const KernelPtr& kernel, int most_threads,
                                const std::function<uint64_t(int)>& shared_bytes_for) {
  constexpr int kStep = kWarpSize;
  require(most_threads >= 0);
  const int allowed = attribute_of(*kernel, KernelAttribute::MaxThreadsPerBlock);
  BlockSizeChoice best;
  for (int threads = most_threads == 0 ? allowed : std::min(most_threads, allowed); threads > 0;
       threads = (threads - 1) / kStep * kStep) {
    const int blocks =
        blocks_per_sm(devices, kernel, threads, shared_bytes_for(threads)) * devices.gpu().sm_count;
    best = threads * blocks > best.threads * best.blocks ? BlockSizeChoice{threads, blocks} : best;
  }
  return best;
}

std::vector<std::byte> pack_arguments(const Kernel& kernel, const void* const* arguments) {
  require(arguments != nullptr || kernel.declaration().parameters.empty());
  std::vector<std::byte> packed(kernel.executable().program().parameter_bytes);
  for (const ptx::Variable& parameter : kernel.declaration().parameters) {
    std::memcpy(packed.data() + parameter.offset, *arguments++, parameter.bytes);
  }
  return packed;
}

device::KernelLaunch plan_launch(Devices& devices, const LaunchParams& launch,
                                 std::vector<std::byte> arguments) {
  const Kernel& kernel = *launch.kernel;
  const gpu::Gpu& gpu = devices.gpu();
  LaunchParams in_blocks = launch;
  const LaunchShape& shape = in_blocks.shape = shape_in_blocks(kernel.declaration(), launch.shape);
  refuse_if_illegal(
      gpu::check_launch(gpu, shape, kernel.demand(), language_of({}, kernel.mangled_name())),
      kernel);
  refuse_if_illegal(check_cluster(gpu, launch, shape.grid), kernel);

  const gpu::BlockDemand demand = demand_of(devices, in_blocks);
  device::KernelLaunch planned{.kernel = launch.kernel,
                               .shape = shape,
                               .parameters = std::move(arguments),
                               .cluster = cluster_of(launch),
                               .cooperative = launch.attributes.is_cooperative(),
                               .occupancy = gpu::occupancy_of(gpu.architecture, demand),
                               .l1_bytes = gpu::l1_bytes_for(gpu.architecture, demand)};
  if (const isa::Program& program = kernel.executable().program();
      program.origin_at(program.kernel().entry).in_library) {
    planned.library_call = call_site_if_checked();
  }
  if (planned.cooperative) {
    refuse_if_illegal(
        gpu::check_cooperative(gpu, shape.grid, planned.occupancy.blocks_per_sm, planned.cluster),
        kernel);
  }
  devices.fit_limits_to(kernel, kernel.module().device());
  return planned;
}

}  // namespace warpsim::cuda
