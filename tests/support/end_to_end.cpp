#include "tests/support/end_to_end.h"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <sstream>
#include <stdexcept>

#include "shared/profile/json.h"
#include "shared/support/files.h"

namespace warpsim::test {
namespace {

namespace fs = std::filesystem;

constexpr int kStatusSignalBase = 128;

fs::path folder_named(const std::string& name) {
  fs::path folder = fs::path(WARPSIM_TEST_FOLDER) / name;
  fs::create_directories(folder);
  return folder;
}

std::string digest(std::string_view text) {
  return std::to_string(std::hash<std::string_view>{}(text));
}

Profile profile_in(const std::string& text) {
  const auto json = nlohmann::json::parse(text);
  Profile profile;
  json.at("device").get_to(profile.device);
  json.at("launches").get_to(profile.launches);
  json.at("findings").get_to(profile.findings);
  profile.failures = json.value("failures", profile.failures);
  profile.copies = json.value("copies", profile.copies);
  return profile;
}

}  // namespace

LaunchRecord Result::launch(std::string_view kernel) const {
  for (const LaunchRecord& record : profile.launches) {
    if (record.kernel == kernel) {
      return record;
    }
  }
  throw std::runtime_error("No launch of " + std::string(kernel) + " in:\n" + errors);
}

const Diagnostic& Result::diagnostic(DiagnosticKind kind) const {
  for (const Diagnostic& found : is_failure(kind) ? profile.failures : profile.findings) {
    if (found.kind == kind) {
      return found;
    }
  }
  throw std::runtime_error("No " + std::string(name_of(kind)) + " in:\n" + errors);
}

std::string Result::prose() const {
  std::istringstream words(errors);
  std::string text;
  for (std::string word; words >> word;) {
    text += text.empty() ? "" : " ";
    text += word;
  }
  return text;
}

Command warpsim_command(const Words& words, const Environment& environment) {
  // The cache tells builds apart by the working folder, too.
  Command command{.words = words, .environment = environment, .folder = folder_named("sources")};
  command.words.insert(command.words.begin(), WARPSIM_PROGRAM);
  command.environment.emplace("XDG_CACHE_HOME", folder_named("cache").string());
  command.environment.emplace(
      "PATH", fs::path(WARPSIM_NVCC).parent_path().string() + ":" + environment_variable("PATH"));
  return command;
}

Result invoke(const Words& words, const Environment& environment, const std::string& input) {
  const auto [exit, output, errors] = run_captured(warpsim_command(words, environment), input);
  return {exit.signal != 0 ? kStatusSignalBase + exit.signal : exit.code, output, errors};
}

Result run(const Words& words, const Environment& environment, const std::string& input) {
  const TemporaryFolder folder;
  Words all = {"run", "--json", folder.file("profile.json")};
  all.insert(all.end(), words.begin(), words.end());
  Result result = invoke(all, environment, input);
  if (const std::optional<std::string> json = try_read_file(folder.file("profile.json"))) {
    result.json = *json;
    result.profile = profile_in(*json);
  }
  return result;
}

std::string python() { return WARPSIM_PYTHON; }

std::string triton_python() { return WARPSIM_TRITON_PYTHON; }

std::string source_file(const std::string& name, std::string_view text) {
  std::string path = folder_named("sources/" + digest(text)) / name;
  if (!fs::exists(path)) {
    write_file(path, text);
  }
  return path;
}

uint32_t line_with(std::string_view text, std::string_view part) {
  const size_t place = text.find(part);
  if (place == std::string_view::npos) {
    throw std::runtime_error("No line has " + std::string(part));
  }
  return 1 + std::count(text.begin(), text.begin() + place, '\n');
}

std::string built_with_nvcc(const std::string& source, const Words& flags) {
  Words words = {WARPSIM_NVCC, source};
  words.insert(words.end(), flags.begin(), flags.end());
  const fs::path folder = folder_named("programs/" + digest(nlohmann::json(words).dump()));
  std::string program = folder / fs::path(source).stem();
  if (!fs::exists(program)) {
    const TemporaryFolder build_folder(folder);
    words.insert(words.end(), {"-o", build_folder.file("program")});
    const Captured nvcc = run_captured({.words = words});
    if (!nvcc.exit.succeeded()) {
      throw std::runtime_error(nvcc.errors);
    }
    fs::rename(build_folder.file("program"), program);
  }
  return program;
}

}  // namespace warpsim::test
