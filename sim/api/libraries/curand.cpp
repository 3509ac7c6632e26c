// cuRAND's host interface.
#include "sim/api/declarations.h"

#pragma GCC visibility push(default)
#include <curand.h>
#pragma GCC visibility pop

#include <string>
#include <utility>

#include "sim/api/libraries/call.h"
#include "sim/libraries/random.h"

using namespace warpsim::api;
using namespace warpsim::libraries;

/// What a curandGenerator_t points to.
struct curandGenerator_st {  // NOLINT(readability-identifier-naming)
  Generator generator;
  /// It writes to the program's own memory, at once.
  bool on_host = false;
  cudaStream_t stream = nullptr;
  curandOrdering_t ordering = CURAND_ORDERING_PSEUDO_DEFAULT;
};

namespace {

using Kind = Distribution::Kind;

curandStatus_t status_of(Reason reason) {
  // clang-format off
  switch (reason) {
    case Reason::NoHandle:     return CURAND_STATUS_NOT_INITIALIZED;
    case Reason::InvalidValue: return CURAND_STATUS_OUT_OF_RANGE;
    case Reason::InvalidSize:  return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
    case Reason::InvalidType:  return CURAND_STATUS_TYPE_ERROR;
    case Reason::CannotStart:  return CURAND_STATUS_INITIALIZATION_FAILED;
    case Reason::CannotRun:    return CURAND_STATUS_LAUNCH_FAILURE;
    case Reason::NotSupported: break;
  }
  // clang-format on
  return CURAND_STATUS_INTERNAL_ERROR;
}

template <class Body>
curandStatus_t call(const Body& body, std::string_view function = __builtin_FUNCTION()) {
  return attempt(status_of, body, function);
}

curandGenerator_st& own(curandGenerator_t handle) { return place_for(handle, Reason::NoHandle); }

Algorithm algorithm_of(curandRngType_t type) {
  const auto refuse = [](const char* name) { refuse_unsupported(std::string("cuRAND's ") + name); };
  switch (type) {
    case CURAND_RNG_PSEUDO_DEFAULT:
    case CURAND_RNG_PSEUDO_XORWOW:
      return Algorithm::Xorwow;
    case CURAND_RNG_PSEUDO_PHILOX4_32_10:
      return Algorithm::Philox;
    case CURAND_RNG_PSEUDO_MRG32K3A:
      refuse("generator MRG32k3a");
      break;
    case CURAND_RNG_PSEUDO_MTGP32:
    case CURAND_RNG_PSEUDO_MT19937:
      refuse("Mersenne twisters");
      break;
    default:
      if (type >= CURAND_RNG_QUASI_DEFAULT && type <= CURAND_RNG_QUASI_SCRAMBLED_SOBOL64) {
        refuse("Sobol generators");
      }
  }
  throw Refusal{Reason::InvalidType};
}

void create(curandGenerator_t* handle, curandRngType_t type, bool on_host) {
  curandGenerator_t& created = place_for(handle, Reason::CannotStart);
  const Generator generator(algorithm_of(type));
  if (!on_host) {
    start_device();
  }
  created = new curandGenerator_st{generator, on_host};
}

curandStatus_t generate(curandGenerator_t handle, void* numbers, size_t count,
                        Distribution distribution, const char* function = __builtin_FUNCTION()) {
  const auto body = [&] {
    curandGenerator_st& state = own(handle);
    if (count == 0) {
      return;
    }
    const auto write = state.generator.take(distribution, count);
    if (state.on_host) {
      return write(static_cast<std::byte*>(numbers));
    }
    const Operand output{"its output", distribution.type, reinterpret_cast<uint64_t>(numbers),
                         static_cast<int64_t>(count)};
    submit(state.stream, {.name = function, .compute = [=](LibraryMemory& memory) {
                            write(output.open(memory, Use::Write).base);
                          }});
  };
  return call(body, function);
}

}  // namespace

curandStatus_t curandCreateGenerator(curandGenerator_t* handle, curandRngType_t type) {
  return call([&] { create(handle, type, false); });
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t* handle, curandRngType_t type) {
  return call([&] { create(handle, type, true); });
}

curandStatus_t curandDestroyGenerator(curandGenerator_t handle) {
  return call([&] {
    if (!own(handle).on_host) {
      wait_for_device("curandDestroyGenerator");
    }
    delete handle;
  });
}

curandStatus_t curandGetVersion(int* version) {
  return call([&] { place_for(version) = CURAND_VERSION; });
}

curandStatus_t curandGetProperty(libraryPropertyType type, int* value) {
  return call([&] {
    place_for(value) = version_part(type, CURAND_VER_MAJOR, CURAND_VER_MINOR, CURAND_VER_PATCH);
  });
}

curandStatus_t curandSetStream(curandGenerator_t handle, cudaStream_t stream) {
  return call([&] { own(handle).stream = stream; });
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t handle,
                                                  unsigned long long seed) {
  return call([&] { own(handle).generator.set_seed(seed); });
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t handle, unsigned long long offset) {
  return call([&] { own(handle).generator.set_offset(offset); });
}

curandStatus_t curandSetGeneratorOrdering(curandGenerator_t handle, curandOrdering_t ordering) {
  return call([&] {
    own(handle);
    require(ordering >= CURAND_ORDERING_PSEUDO_BEST && ordering <= CURAND_ORDERING_PSEUDO_DYNAMIC);
    // The other three are one and the same for these generators.
    if (ordering == CURAND_ORDERING_PSEUDO_SEEDED || ordering == CURAND_ORDERING_PSEUDO_DYNAMIC) {
      refuse_unsupported("cuRAND's seeded and dynamic orderings");
    }
    if (std::exchange(handle->ordering, ordering) != ordering) {
      handle->generator.restart();
    }
  });
}

/// Only a quasirandom generator has dimensions, or numbers of 64 bits.
curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t handle,
                                                       unsigned /*count*/) {
  return status_of(handle == nullptr ? Reason::NoHandle : Reason::InvalidType);
}

curandStatus_t curandGenerateLongLong(curandGenerator_t handle, unsigned long long* /*numbers*/,
                                      size_t /*count*/) {
  return status_of(handle == nullptr ? Reason::NoHandle : Reason::InvalidType);
}

curandStatus_t curandGenerateSeeds(curandGenerator_t handle) {
  return call([&] { own(handle).generator.restart(); });
}

curandStatus_t curandGenerate(curandGenerator_t handle, unsigned* numbers, size_t count) {
  return generate(handle, numbers, count, {});
}

curandStatus_t curandGenerateUniform(curandGenerator_t handle, float* numbers, size_t count) {
  return generate(handle, numbers, count, {Kind::Uniform, Type::F32});
}

curandStatus_t curandGenerateUniformDouble(curandGenerator_t handle, double* numbers,
                                           size_t count) {
  return generate(handle, numbers, count, {Kind::Uniform, Type::F64});
}

curandStatus_t curandGenerateNormal(curandGenerator_t handle, float* numbers, size_t count,
                                    float mean, float deviation) {
  return generate(handle, numbers, count, {Kind::Normal, Type::F32, mean, deviation});
}

curandStatus_t curandGenerateNormalDouble(curandGenerator_t handle, double* numbers, size_t count,
                                          double mean, double deviation) {
  return generate(handle, numbers, count, {Kind::Normal, Type::F64, mean, deviation});
}

curandStatus_t curandGenerateLogNormal(curandGenerator_t handle, float* numbers, size_t count,
                                       float mean, float deviation) {
  return generate(handle, numbers, count, {Kind::LogNormal, Type::F32, mean, deviation});
}

curandStatus_t curandGenerateLogNormalDouble(curandGenerator_t handle, double* numbers,
                                             size_t count, double mean, double deviation) {
  return generate(handle, numbers, count, {Kind::LogNormal, Type::F64, mean, deviation});
}
