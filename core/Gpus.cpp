#include "core/Gpus.h"

#include "core/Text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace lanelint {

using llvm::StringRef;

namespace {

/// Orders the GPUs of one maker. The last two digits of AMD's are hexadecimal.
unsigned generationOf(StringRef gpu) {
  const StringRef digits = gpu.drop_front(familyOf(gpu).size()).take_while(llvm::isHexDigit);
  unsigned number = 0;
  llvm::to_integer(digits, number, 16);
  return gpu.ends_with("-generic") ? number << 8 : number;
}

/// Failing its own, the newest that is no newer, or else the oldest, of those with as many lanes.
/// Null for a word such as "native".
const Target *modelOf(const std::string &gpu) {
  auto own = findTarget(gpu);
  if (own)
    return &*own;
  llvm::consumeError(own.takeError());
  if (familyOf(gpu) == gpu)
    return nullptr;
  const unsigned wanted = generationOf(gpu);
  const unsigned lanes = familyOf(gpu) == "gfx" && wanted < generationOf("gfx1000") ? 64 : 32;
  const auto distance = [&](const Target &target) {
    const unsigned other = generationOf(target.name);
    return std::tuple(target.warpSize != lanes, other > wanted,
                      std::max(other, wanted) - std::min(other, wanted));
  };
  const Target *nearest = nullptr;
  for (const Target &target : allTargets())
    if (familyOf(target.name) == familyOf(gpu) &&
        (!nearest || distance(target) < distance(*nearest)))
      nearest = &target;
  return nearest;
}

bool shareMemoryModel(const Target &a, const Target &b) {
  const auto model = [](const Target &t) {
    return std::tie(t.warpSize, t.sectorBytes, t.banks, t.bankBytes, t.phases, t.storePhases,
                    t.loadPairing);
  };
  return model(a) == model(b);
}

std::vector<JudgedGpu> newestOfEachModel(llvm::ArrayRef<std::string> named) {
  std::vector<JudgedGpu> chosen;
  for (const std::string &spelled : named) {
    const std::string name = plainGpuName(spelled);
    const JudgedGpu gpu{name, modelOf(name)};
    if (!gpu.model)
      continue;
    const auto alike = llvm::find_if(
        chosen, [&](const JudgedGpu &other) { return shareMemoryModel(*other.model, *gpu.model); });
    if (alike == chosen.end())
      chosen.push_back(gpu);
    else if (std::pair(name.size(), name) > std::pair(alike->name.size(), alike->name))
      *alike = gpu;
  }
  return chosen;
}

bool covers(const Finding &finding, const Location &where) {
  return finding.where == where || llvm::is_contained(finding.related, where);
}

/// Takes in what `others` say of the same cause on other GPUs, and removes them.
void absorb(Finding &worst, std::vector<Finding> &others, llvm::ArrayRef<JudgedGpu> gpus) {
  std::map<std::string, Finding> byGpu{{worst.gpus.front(), worst}};
  llvm::erase_if(others, [&](const Finding &other) {
    return other.rule == worst.rule && (covers(worst, other.where) || covers(other, worst.where)) &&
           byGpu.try_emplace(other.gpus.front(), other).second;
  });
  std::vector<std::string> spared;
  std::vector<std::string> notes(1);
  worst.gpus.clear();
  for (const JudgedGpu &gpu : gpus) {
    const std::string &name = gpu.model->name;
    const auto found = byGpu.find(name);
    const bool holds = found != byGpu.end() && found->second.level == worst.level;
    if (holds)
      worst.gpus.push_back(name);
    else if (found == byGpu.end())
      spared.push_back(name);
    if (found != byGpu.end() && (!holds || found->second.message != worst.message))
      notes.push_back(text("on {0}{1}: {2}", name,
                           holds ? "" : text(", as a {0}", levelName(found->second.level)),
                           found->second.message));
    if (holds && gpu.model->unmeasured &&
        !llvm::is_contained(worst.assumptions, caveatOf(*gpu.model)))
      worst.assumptions.push_back(caveatOf(*gpu.model));
  }
  notes.front() = text("it holds on {0}{1}", listed(worst.gpus),
                       spared.empty() ? "" : ", but not on " + listed(spared));
  worst.evidence.insert(worst.evidence.begin(), notes.begin(), notes.end());
}

} // namespace

StringRef familyOf(StringRef gpu) { return gpu.take_until(llvm::isDigit); }

StringRef defaultGpuOf(Dialect dialect) {
  if (dialect == Dialect::Hip)
    return "gfx942";
  return dialect == Dialect::Ascend ? "ascend950" : StringRef(kDefaultGpu);
}

bool isClangsDefault(StringRef gpu) { return gpu == "sm_52" || gpu == "gfx906"; }

llvm::Error checkGpus(StringRef list) {
  for (const StringRef name : llvm::split(list, ','))
    if (llvm::Error error = findTarget(name.trim()).takeError())
      return error;
  return llvm::Error::success();
}

std::vector<JudgedGpu> chooseGpus(llvm::ArrayRef<std::string> inCommand, StringRef asked,
                                  StringRef fallback, std::vector<std::string> &notices) {
  std::vector<JudgedGpu> wanted;
  for (const StringRef word : llvm::split(asked.empty() ? fallback : asked, ',')) {
    const std::string name = plainGpuName(word.trim());
    const Target *model = modelOf(name);
    if (model && llvm::none_of(wanted, [&](const JudgedGpu &gpu) { return gpu.model == model; }))
      wanted.push_back({name, model});
  }
  std::vector<JudgedGpu> built = newestOfEachModel(inCommand);
  if (built.empty() || asked.contains(',') ||
      (!asked.empty() && familyOf(wanted.front().name) != familyOf(built.front().name)))
    return wanted;
  // Of several in the command, the one that was asked for is enough.
  if (!asked.empty() &&
      llvm::is_contained(llvm::map_range(inCommand, plainGpuName), wanted.front().name))
    return wanted;
  const auto names = llvm::map_to_vector(built, [](const JudgedGpu &gpu) { return gpu.name; });
  if (!asked.empty())
    notices.push_back(
        text("the command's GPU, {0}, takes precedence over {1}", listed(names), asked));
  for (const JudgedGpu &gpu : built)
    if (llvm::errorToBool(findTarget(gpu.name).takeError()))
      notices.push_back(
          text("there is no model of {0}, so the figures are for {1}", gpu.name, gpu.model->name));
  return built;
}

void joinFindings(std::vector<Finding> &findings, llvm::ArrayRef<JudgedGpu> gpus) {
  if (gpus.size() < 2)
    return;
  const auto onGpus = llvm::partition(findings, [](const Finding &f) { return f.gpus.empty(); });
  std::vector<Finding> left(std::make_move_iterator(onGpus),
                            std::make_move_iterator(findings.end()));
  findings.erase(onGpus, findings.end());
  llvm::stable_sort(left, [](const Finding &a, const Finding &b) {
    return std::tie(a.level, a.severity) > std::tie(b.level, b.severity);
  });
  while (!left.empty()) {
    findings.push_back(std::move(left.front()));
    left.erase(left.begin());
    absorb(findings.back(), left, gpus);
  }
}

} // namespace lanelint
