// The library's entry. The driver loads what CUDA_INJECTION64_PATH names into each process that
// starts CUDA, and calls InitializeInjection. No exception may get from here into the driver.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <memory>

#include "cuda/measure/notes.h"
#include "cuda/measure/session.h"

namespace warpsim::cuda {
namespace {

// Never destroyed: a program's own static destructors may still call CUDA.
Recorder* recorder = nullptr;
Session* session = nullptr;
pid_t measured_process = 0;

/// How many calls to the driver this thread is in. All but the outermost are ours or CUPTI's.
thread_local int depth = 0;
/// A plain pointer, which stays usable while the thread's other objects are destroyed.
thread_local Session::Call* current_call = nullptr;

template <class Work>
void reporting_failure(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    recorder->add(error.diagnostic());
  } catch (const std::exception& error) {
    recorder->add(notes::failure(error.what()));
  }
}

void on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData& data) {
  if (data.callbackSite == CUPTI_API_ENTER) {
    if (++depth == 1) {
      current_call = new Session::Call;
      reporting_failure([&] { session->enter(id, data, *current_call); });
    }
    return;
  }
  if (depth == 1) {
    const std::unique_ptr<Session::Call> call(current_call);
    reporting_failure([&] { session->leave(id, data, *call); });
  }
  // The call in which the driver loaded this library ends without having been seen to start.
  depth -= depth > 0 ? 1 : 0;
}

void CUPTIAPI on_callback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const void* data) {
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
    on_driver_call(id, *static_cast<const CUpti_CallbackData*>(data));
  } else if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    reporting_failure(
        [&] { session->note_resource(id, *static_cast<const CUpti_ResourceData*>(data)); });
  }
}

void at_exit() {
  // A forked child has a copy of the records, and none of CUPTI's threads.
  if (getpid() == measured_process) {
    reporting_failure([] { session->finish(); });
    recorder->flush();
  }
}

void start(const RunSettings& settings) {
  CUpti_SubscriberHandle subscriber = nullptr;
  CHECKED(cuptiSubscribe, &subscriber, on_callback, nullptr);
  session = new Session(settings, *recorder);
  measured_process = getpid();
  std::atexit(at_exit);
  CHECKED(cuptiEnableDomain, 1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
  CHECKED(cuptiEnableDomain, 1, subscriber, CUPTI_CB_DOMAIN_RESOURCE);
}

}  // namespace

/// Returns 1 even after a failure, which is reported, so that the program still runs.
// NOLINTNEXTLINE(readability-identifier-naming): the driver looks for this name.
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  try {
    if (recorder == nullptr) {
      const RunSettings settings = settings_of_this_process();
      recorder = new Recorder(settings);
      reporting_failure([&] { start(settings); });
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpsim: %s\n", error.what());
  }
  return 1;
}

}  // namespace warpsim::cuda
