// cuFFT's plans by their handles, and the calls that carry them out.
#include "sim/api/declarations.h"

#pragma GCC visibility push(default)
#include <cufft.h>
#pragma GCC visibility pop

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "shared/support/guarded.h"
#include "sim/api/libraries/call.h"
#include "sim/libraries/fourier.h"

using namespace warpsim::api;
using namespace warpsim::libraries;

namespace {

constexpr int kMostDimensions = 3;

struct Handle {
  /// None between cufftCreate and a call that makes it.
  std::optional<FourierPlan> plan;
  cudaStream_t stream = nullptr;
};

struct Handles {
  std::map<cufftHandle, Handle> live;
  cufftHandle last = 0;

  Handle& at(cufftHandle handle) {
    require(live.contains(handle), Reason::NoHandle);
    return live[handle];
  }
};

/// They outlive static destruction.
warpsim::Guarded<Handles>& handles() {
  static auto* const all = new warpsim::Guarded<Handles>;
  return *all;
}

Handle copy_of(cufftHandle handle) {
  return handles().with([&](Handles& all) { return all.at(handle); });
}

cufftResult status_of(Reason reason) {
  // clang-format off
  switch (reason) {
    case Reason::NoHandle:     return CUFFT_INVALID_PLAN;
    case Reason::InvalidValue: return CUFFT_INVALID_VALUE;
    case Reason::InvalidSize:  return CUFFT_INVALID_SIZE;
    case Reason::InvalidType:  return CUFFT_INVALID_TYPE;
    case Reason::CannotStart:  return CUFFT_INTERNAL_ERROR;
    case Reason::CannotRun:    return CUFFT_EXEC_FAILED;
    case Reason::NotSupported: break;
  }
  // clang-format on
  return CUFFT_NOT_SUPPORTED;
}

template <class Body>
cufftResult call(const Body& body, std::string_view function = __builtin_FUNCTION()) {
  return attempt(status_of, body, function);
}

/// Those of the input and the output.
std::pair<Type, Type> types_of(cufftType type) {
  // clang-format off
  switch (type) {
    case CUFFT_R2C: return {Type::F32, Type::C32};
    case CUFFT_C2R: return {Type::C32, Type::F32};
    case CUFFT_C2C: return {Type::C32, Type::C32};
    case CUFFT_D2Z: return {Type::F64, Type::C64};
    case CUFFT_Z2D: return {Type::C64, Type::F64};
    case CUFFT_Z2Z: return {Type::C64, Type::C64};
  }
  // clang-format on
  throw Refusal{Reason::InvalidType};
}

// Each form of the calls that plan has a function here, with its parameters.

FourierPlan plain_plan(std::vector<int64_t> sizes, cufftType type, int64_t batch) {
  const auto [input, output] = types_of(type);
  return {std::move(sizes), input, output, batch};
}

FourierPlan plan_1d(int x, cufftType type, int batch) { return plain_plan({x}, type, batch); }
FourierPlan plan_2d(int x, int y, cufftType type) { return plain_plan({x, y}, type, 1); }
FourierPlan plan_3d(int x, int y, int z, cufftType type) { return plain_plan({x, y, z}, type, 1); }

template <class Int>
FourierPlan plan_many(int rank, Int* sizes, Int* input_embedding, Int input_stride,
                      Int input_distance, Int* output_embedding, Int output_stride,
                      Int output_distance, cufftType type, Int batch) {
  require(rank > 0 && rank <= kMostDimensions, Reason::InvalidValue,
          "a transform has 1 to 3 dimensions");
  require(sizes != nullptr);
  FourierPlan plan = plain_plan({sizes, sizes + rank}, type, batch);
  if (input_embedding != nullptr && output_embedding != nullptr) {
    plan.input_layout = {{input_embedding, input_embedding + rank}, input_stride, input_distance};
    plan.output_layout = {
        {output_embedding, output_embedding + rank}, output_stride, output_distance};
  }
  return plan;
}

cufftHandle add(std::optional<FourierPlan> plan) {
  start_device();
  return handles().with([&](Handles& all) {
    all.live[++all.last] = {std::move(plan)};
    return all.last;
  });
}

/// The four calls that each form has. No plan needs a work area.
template <auto kDescribe>
struct Form;

template <class... Parameters, FourierPlan (*kDescribe)(Parameters...)>
struct Form<kDescribe> {
  static FourierPlan checked(Parameters... arguments) {
    FourierPlan plan = kDescribe(arguments...);
    plan.check();
    return plan;
  }

  static cufftResult plan(cufftHandle* handle, Parameters... arguments) {
    return call([&] { place_for(handle) = add(checked(arguments...)); }, "cufftPlan");
  }

  static cufftResult make(cufftHandle handle, Parameters... arguments, size_t* work_bytes) {
    const auto body = [&] {
      require(!copy_of(handle).plan, Reason::NoHandle, "the handle has a plan already");
      FourierPlan made = checked(arguments...);
      place_for(work_bytes) = 0;
      handles().with([&](Handles& all) { all.at(handle).plan = std::move(made); });
    };
    return call(body, "cufftMakePlan");
  }

  static cufftResult estimate(Parameters... arguments, size_t* work_bytes) {
    const auto body = [&] {
      checked(arguments...);
      place_for(work_bytes) = 0;
    };
    return call(body, "cufftEstimate");
  }

  static cufftResult size(cufftHandle handle, Parameters... arguments, size_t* work_bytes) {
    const cufftResult status = call([&] { copy_of(handle); });
    return status != CUFFT_SUCCESS ? status : estimate(arguments..., work_bytes);
  }
};

cufftResult execute(cufftHandle handle, cufftType type, const void* input, void* output,
                    int direction = CUFFT_FORWARD, const char* function = __builtin_FUNCTION()) {
  const auto body = [&] {
    const Handle found = copy_of(handle);
    const FourierPlan& plan = place_for(found.plan ? &*found.plan : nullptr, Reason::NoHandle);
    if (std::pair(plan.input, plan.output) != types_of(type)) {
      report({.cause = std::string(function) +
                       " was given a plan for another type of transform, and carried that out.",
              .remedy = "Give the plan the cufftType that the call is named after.",
              .undefined = true});
    }
    require(direction == CUFFT_FORWARD || direction == CUFFT_INVERSE, Reason::InvalidValue,
            "its direction is neither CUFFT_FORWARD nor CUFFT_INVERSE");
    submit(found.stream, call_of(function, plan, reinterpret_cast<uint64_t>(input),
                                 reinterpret_cast<uint64_t>(output), direction == CUFFT_INVERSE));
  };
  return call(body, function);
}

}  // namespace

#define PLANNING(call, form, member, describe) \
  EXPORT_INSTANCE(cufft##call##form, cufft##call##form, Form<describe>::member)
#define FORM(form, describe)                    \
  PLANNING(Plan, form, plan, describe);         \
  PLANNING(MakePlan, form, make, describe);     \
  PLANNING(Estimate, form, estimate, describe); \
  PLANNING(GetSize, form, size, describe)

FORM(1d, plan_1d);
FORM(2d, plan_2d);
FORM(3d, plan_3d);
FORM(Many, plan_many<int>);
PLANNING(MakePlan, Many64, make, plan_many<long long>);
PLANNING(GetSize, Many64, size, plan_many<long long>);

cufftResult cufftCreate(cufftHandle* handle) {
  return call([&] { place_for(handle) = add(std::nullopt); });
}

cufftResult cufftDestroy(cufftHandle handle) {
  return call([&] {
    copy_of(handle);
    wait_for_device("cufftDestroy");
    handles().with([&](Handles& all) { all.live.erase(handle); });
  });
}

cufftResult cufftSetStream(cufftHandle handle, cudaStream_t stream) {
  return call([&] { handles().with([&](Handles& all) { all.at(handle).stream = stream; }); });
}

cufftResult cufftGetSize(cufftHandle handle, size_t* work_bytes) {
  return call([&] {
    copy_of(handle);
    place_for(work_bytes) = 0;
  });
}

cufftResult cufftSetWorkArea(cufftHandle handle, void* /*area*/) {
  return call([&] { copy_of(handle); });
}

cufftResult cufftSetAutoAllocation(cufftHandle handle, int /*allocates*/) {
  return call([&] { copy_of(handle); });
}

cufftResult cufftGetVersion(int* version) {
  return call([&] { place_for(version) = CUFFT_VERSION; });
}

cufftResult cufftGetProperty(libraryPropertyType type, int* value) {
  return call([&] {
    place_for(value) = version_part(type, CUFFT_VER_MAJOR, CUFFT_VER_MINOR, CUFFT_VER_PATCH);
  });
}

cufftResult cufftExecC2C(cufftHandle handle, cufftComplex* input, cufftComplex* output,
                         int direction) {
  return execute(handle, CUFFT_C2C, input, output, direction);
}

cufftResult cufftExecZ2Z(cufftHandle handle, cufftDoubleComplex* input, cufftDoubleComplex* output,
                         int direction) {
  return execute(handle, CUFFT_Z2Z, input, output, direction);
}

cufftResult cufftExecR2C(cufftHandle handle, cufftReal* input, cufftComplex* output) {
  return execute(handle, CUFFT_R2C, input, output);
}

cufftResult cufftExecD2Z(cufftHandle handle, cufftDoubleReal* input, cufftDoubleComplex* output) {
  return execute(handle, CUFFT_D2Z, input, output);
}

cufftResult cufftExecC2R(cufftHandle handle, cufftComplex* input, cufftReal* output) {
  return execute(handle, CUFFT_C2R, input, output);
}

cufftResult cufftExecZ2D(cufftHandle handle, cufftDoubleComplex* input, cufftDoubleReal* output) {
  return execute(handle, CUFFT_Z2D, input, output);
}
