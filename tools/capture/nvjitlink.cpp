// nvJitLink's cubins get the PTX of their inputs. Inputs for link-time optimization have none, so a
// second link makes it of them.
#include <algorithm>
#include <set>
#include <vector>

#include "shared/binary/elf_file.h"
#include "shared/binary/image.h"
#include "shared/support/cache.h"
#include "shared/support/files.h"
#include "tools/capture/calls.h"
#include "tools/capture/sources.h"

namespace warpsim::capture {
namespace {

/// As nvJitLink numbers them.
enum class InputKind : int { Cubin = 1, Ptx, LinkTimeCode, FatBinary, Object, Library, Any = 10 };

struct Input {
  InputKind kind;
  std::string bytes;
};

struct Link {
  std::vector<std::string> options;
  std::vector<Input> inputs;
  std::string cubin;
};
using Links = ByHandle<Link>;

std::vector<const char*> words_of(const std::vector<std::string>& options) {
  std::vector<const char*> words(options.size());
  std::ranges::transform(options, words.begin(), &std::string::c_str);
  return words;
}

int create(const Call& call) {
  void** const handle = call.argument<void**>(0);
  const auto count = call.argument<uint32_t>(1);
  const auto* const given = call.argument<const char**>(2);
  if (count > 0 && (given == nullptr || std::count(given, given + count, nullptr) != 0)) {
    return call.pass_on();
  }
  std::vector<std::string> options(given, given + count);
  if (std::ranges::none_of(options, asks_for_lines)) {
    options.emplace_back("-lineinfo");
  }
  const int status =
      call.pass_on_with(handle, static_cast<uint32_t>(options.size()), words_of(options).data());
  if (status == kSuccess) {
    *Links::at(*handle) = {std::move(options)};
  }
  return status;
}

int add(const Call& call) {
  const int status = call.pass_on();
  if (status == kSuccess) {
    const auto* const data = call.argument<const char*>(2);
    Links::at(call.argument<void*>(0))
        ->inputs.push_back({static_cast<InputKind>(call.argument<int>(1)),
                            call.function() == "nvJitLinkAddFile"
                                ? try_read_file(data).value_or("")
                                : std::string(data, call.argument<size_t>(3))});
  }
  return status;
}

std::vector<std::string> ptx_of(const Input& input, uint32_t architecture) {
  std::vector<binary::Image> images = binary::images_in_object(input.bytes);
  const bool is_cubin_or_text =
      input.kind == InputKind::Cubin || input.kind == InputKind::Ptx ||
      (input.kind == InputKind::Any && images.empty() &&
       (input.bytes.starts_with(ELFMAG) || input.bytes.find(".target") != std::string::npos));
  if (is_cubin_or_text) {
    images.emplace_back(input.bytes);
  }
  std::vector<std::string> texts;
  for (const binary::Image& image : images) {
    for (const binary::Container& file : image.code().files()) {
      if (const binary::Entry* best = file.best_for(binary::EntryKind::Ptx, architecture)) {
        texts.push_back(best->unpack());
      }
    }
  }
  return texts;
}

/// A name that two of the inputs have for different texts is left out.
Sources sources_of(const std::vector<const Input*>& inputs) {
  Sources sources;
  std::set<std::string> ambiguous;
  for (const Input* input : inputs) {
    for (const auto& [name, text] :
         compiled_sources().with([&](auto& all) { return all[digest(input->bytes)]; })) {
      if (sources.emplace(name, text).first->second != text) {
        ambiguous.insert(name);
      }
    }
  }
  std::erase_if(sources, [&](const auto& source) { return ambiguous.contains(source.first); });
  return sources;
}

/// Empty where these inputs give none.
std::string optimized_ptx_of(const Call& call, std::vector<std::string> options,
                             const std::vector<const Input*>& inputs) {
  options.emplace_back("-ptx");
  void* second = nullptr;
  if (call.call("nvJitLinkCreate", &second, static_cast<uint32_t>(options.size()),
                words_of(options).data()) != kSuccess) {
    return "";
  }
  for (const Input* input : inputs) {
    call.call("nvJitLinkAddData", second, input->kind, input->bytes.data(), input->bytes.size(),
              "input");
  }
  call.call("nvJitLinkComplete", second);
  const std::string ptx = call.product("nvJitLinkGetLinkedPtx", second);
  call.call("nvJitLinkDestroy", &second);
  return with_kept_sources(ptx.substr(0, ptx.find('\0')), sources_of(inputs));
}

std::string cubin_with_ptx(const Call& call, const Link& link) {
  std::string cubin = call.product("nvJitLinkGetLinkedCubin", call.argument<void*>(0));
  if (cubin.empty()) {
    return cubin;
  }
  std::vector<std::string> texts;
  std::vector<const Input*> without_ptx;
  for (const Input& input : link.inputs) {
    const std::vector<std::string> own = ptx_of(input, binary::ElfFile(cubin).architecture());
    texts.insert(texts.end(), own.begin(), own.end());
    if (own.empty() && input.kind != InputKind::Cubin && input.kind != InputKind::Library) {
      without_ptx.push_back(&input);
    }
  }
  if (!without_ptx.empty() && std::ranges::count(link.options, "-lto") != 0) {
    std::vector<std::string> options = link.options;
    if (!texts.empty()) {
      // The other inputs may call what none of these does.
      options.emplace_back("-Xnvvm=--device-c");
    }
    texts.insert(texts.begin(), optimized_ptx_of(call, std::move(options), without_ptx));
  }
  std::erase(texts, "");
  return binary::with_ptx(cubin, texts);
}

}  // namespace

int answer_nvjitlink(const Call& call) {
  const std::string_view function = call.function();
  if (function == "nvJitLinkCreate") {
    return create(call);
  }
  if (function.starts_with("nvJitLinkAdd")) {
    return add(call);
  }
  if (function == "nvJitLinkDestroy") {
    void** const handle = call.argument<void**>(0);
    Links::forget(handle != nullptr ? *handle : nullptr);
    return call.pass_on();
  }
  const std::shared_ptr<Link> link = Links::at(call.argument<void*>(0));
  if (link->cubin.empty()) {
    link->cubin = cubin_with_ptx(call, *link);
  }
  return call.answer_with(link->cubin);
}

}  // namespace warpsim::capture
