#include "tools/lanelint/run/Cache.h"

#include "clang-plugin/compile/Frontend.h"
#include "clang-plugin/compile/flags/GpuFlags.h"
#include "clang-plugin/compile/toolchain/Gcc.h"
#include "clang-plugin/compile/toolchain/HostHeaders.h"
#include "core/Paths.h"
#include "core/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/xxhash.h>
#include <llvm/TargetParser/Host.h>

namespace lanelint {

using llvm::StringRef;
namespace fs = llvm::sys::fs;

namespace {

constexpr std::uint64_t kMostBytes = 1ULL << 30;
constexpr std::chrono::hours kLongestUnused{30 * 24};

std::string checksum(StringRef contents) { return text("{0:x-16}", llvm::xxh3_64bits(contents)); }

std::string processor() {
  std::set<std::string> features;
  for (const auto &feature : llvm::sys::getHostCPUFeatures())
    if (feature.second)
      features.insert(feature.first().str());
  return text("{0} {1}", llvm::sys::getHostCPUName(), llvm::join(features, " "));
}

std::optional<Answer> load(const std::string &entry) {
  const auto buffer = fs::is_regular_file(entry) ? llvm::MemoryBuffer::getFile(entry)
                                                 : std::make_error_code(std::errc::io_error);
  if (!buffer)
    return std::nullopt;
  const auto [sum, line] = (*buffer)->getBuffer().split('\n');
  auto answer = sum == checksum(line) ? expectedToOptional(decodeAnswer(line)) : std::nullopt;
  return answer && areUnchanged(answer->inputs) ? std::move(answer) : std::nullopt;
}

} // namespace

Cache::Cache(StringRef folder, StringRef program)
    : folder_(folder), tool_(text("{0} {1}", stampOfFile(program), clangVersion())) {
  if (llvm::SmallString<128> own; folder.empty() && llvm::sys::path::cache_directory(own))
    folder_ = text("{0}/lanelint", own);
  for (const char *variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"})
    tool_ += "\n" + llvm::sys::Process::GetEnv(variable).value_or("");
}

Cache::~Cache() {
  if (grew_)
    llvm::pruneCache(folder_, {.Expiration = kLongestUnused, .MaxSizeBytes = kMostBytes});
}

std::optional<std::string> Cache::entryFor(const Request &request) const {
  const auto build = expectedToOptional(interpret(request.command));
  if (!build || folder_.empty() || !request.buffers.empty())
    return std::nullopt;
  // Response files are expanded by now, and the flags that name outputs are gone.
  Request plain = request;
  Arguments &words = plain.command.arguments;
  words = {tool_,
           build->program,
           build->cudaPath,
           findToolkit(request.cudaPath, build->cudaPath),
           build->rocmPath,
           findRocm(build->rocmPath),
           llvm::join(crossHeaderFallback(*build), " "),
           text("{0} {1} {2} {3} {4} {5} {6}", build->relocatable, build->hasFatalWarnings,
                build->isInstrumented, static_cast<int>(build->compiler), build->raisedLevel,
                build->namesStandard, build->language ? static_cast<int>(*build->language) : -1)};
  for (const Arguments &list : {build->clangFlags, build->gccFlags, build->gpus,
                                build->unknownFlags, build->nvccFlags, build->warningFlags}) {
    llvm::append_range(words, list);
    words.emplace_back();
  }
  if (llvm::any_of(words, [](StringRef word) { return word.ends_with("=native"); }))
    words.push_back(processor());
  if (const std::string named = gccOf(*build, request.command.directory); !named.empty()) {
    auto gcc = trustedCompiler(named, request.command.directory, request.allowedCompilers);
    words.push_back(gcc ? text("{0} {1}", *gcc, stampOfFile(*gcc)) : toString(gcc.takeError()));
  }
  // The programs are too large to hash for each file.
  for (const char *name : {"nvcc", "ptxas"})
    if (fs::file_status status;
        request.settings.registers &&
        !fs::status(toolkitProgram(findToolkit(request.cudaPath, ""), name), status))
      words.push_back(text("{0} {1}", status.getSize(), status.getLastModificationTime()));
  const std::string key = encode(plain);
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(key));
  // LLVM prunes only the files with this prefix, so a folder that holds others loses none.
  return text("{0}/llvmcache-{1:x-16}{2:x-16}", folder_, hash.high64, hash.low64);
}

void Cache::store(const std::string &entry, const Answer &answer) {
  std::error_code problem = fs::create_directories(folder_);
  if (const std::string line = encode(answer); !problem)
    problem = errorToErrorCode(writeFile(entry, checksum(line) + "\n" + line));
  if (problem)
    problem_ = problem.value();
  else
    grew_ = true;
}

Answer Cache::answer(const Request &request, llvm::function_ref<Answer()> ask) {
  const std::optional<std::string> entry = entryFor(request);
  std::optional<Answer> answer = entry ? load(*entry) : std::nullopt;
  if (!answer) {
    answer = ask();
    if (entry && answer->repeatable)
      store(*entry, *answer);
  }

  return std::move(*answer);
}

std::string Cache::trouble() const {
  return problem_ == 0 ? ""
                       : text("results are not cached, because {0} cannot be written: {1}", folder_,
                              std::generic_category().message(problem_));
}

} // namespace lanelint
