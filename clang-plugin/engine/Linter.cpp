#include "clang-plugin/engine/Linter.h"

#include "clang-plugin/compile/Cuda.h"
#include "clang-plugin/compile/Gcc.h"
#include "clang-plugin/facts/Kernels.h"
#include "clang-plugin/facts/SourceIndex.h"
#include "clang-plugin/rewrites/Rewrite.h"
#include "core/Target.h"
#include "core/Text.h"
#include "passes/Assertions.h"
#include "passes/Focus.h"
#include "passes/Heat.h"
#include "passes/intrinsics/Hazards.h"
#include "passes/warp/Trace.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace lanelint {

using llvm::StringRef;
using Clock = std::chrono::steady_clock;

namespace {

constexpr StringRef kRaisedLevel = "the file is built with -O2 or more";

/// Lends Clang the headers of GCC's, such as omp.h, that it may be installed without.
Arguments gccHeaderFallback() {
  std::error_code error;
  for (llvm::sys::fs::recursive_directory_iterator entry("/usr/lib/gcc", error), end;
       !error && entry != end; entry.increment(error))
    if (StringRef(entry->path()).ends_with("/include/omp.h")) {
      const StringRef folder = llvm::sys::path::parent_path(entry->path());
      return {"-idirafter", text("{0}/gcc", kEmbeddedFolder),
              text("-D__LANELINT_GCC_omp=\"{0}/omp.h\"", folder),
              text("-D__LANELINT_GCC_quadmath=\"{0}/quadmath.h\"", folder)};
    }
  return {};
}

} // namespace

/// One compilation of the file, or of each side of a CUDA file.
class Linter::Pass {
public:
  /// `focus` is null for the first pass, which also proposes fixes.
  Pass(Linter &linter, const Buffers &buffers, const Focus *focus)
      : linter_(linter), request_(linter.request_), settings_(request_.settings),
        build_(linter.build_), toolkit_(linter.toolkit_), buffers_(buffers), focus_(focus) {
    if (focus) {
      llvm::append_range(build_.clangFlags, focus->flags);
      llvm::append_range(build_.gccFlags, focus->flags);
    }
    answer.report.files.push_back({request_.command.file});
  }

  llvm::Error attempt(Language language, Arguments extra) {
    if (language != Language::Cuda) {
      llvm::append_range(extra, cudaHeaderFallback(toolkit_));
      return compile(job(language, {}, extra),
                     [&](CompiledUnit &unit) { lintLoops(unit, language); });
    }
    std::string gpu = pickGpu(build_.gpus);
    if (gpu.empty())
      gpu = settings_.gpu.empty() ? kDefaultGpu.str() : plainGpuName(settings_.gpu);
    else if (!settings_.gpu.empty() && plainGpuName(settings_.gpu) != gpu)
      notice(text("the command's GPU, {0}, takes precedence over {1}", gpu, settings_.gpu));
    const Target &target = targetFor(gpu);
    bool hostLoops = focus_ && focus_->hostOnly;
    if (auto error =
            hostLoops ? llvm::Error::success()
                      : compile(job(language, cudaFlags(toolkit_, gpu, CudaSide::Device), extra),
                                [&](CompiledUnit &unit) { hostLoops = lintKernels(unit, target); }))
      return error;
    if (toolkit_.empty() && request_.cudaPath != kNoToolkit && build_.cudaPath != kNoToolkit)
      notice("no CUDA toolkit was found, so lanelint's stand-in headers were used");
    if (hostLoops && settings_.anyEnabled("simd-"))
      if (auto error = compile(job(language, cudaFlags(toolkit_, gpu, CudaSide::Host), extra),
                               [&](CompiledUnit &unit) { lintLoops(unit, language); }))
        markPartial("its host loops were not analyzed, because " + toString(std::move(error)));
    return llvm::Error::success();
  }

  llvm::Error measure(Language language, Arguments extra, std::vector<Finding> &findings) {
    auto flag = profileFlag(request_.profile);
    if (!flag)
      return flag.takeError();
    extra.push_back(std::move(*flag));
    llvm::append_range(extra, language == Language::Cuda
                                  ? cudaFlags(toolkit_, kDefaultGpu, CudaSide::Host)
                                  : cudaHeaderFallback(toolkit_));
    FrontendJob profiled = job(language, {}, extra);
    profiled.asBuilt = true;
    return compile(profiled, [&](CompiledUnit &unit) {
      nameAsInProfile(unit.module, request_.profile);
      const SourceFacts facts{.systemFiles = unit.files.system};
      measureHeat(findings, unit.optimize, SourceMap(facts));
    });
  }

  Answer answer;
  std::vector<Candidate> candidates;
  bool askedGcc = false;
  bool ranLate = false;

private:
  void notice(std::string remark) { answer.report.notices.push_back(std::move(remark)); }

  void markPartial(const std::string &reason) {
    FileRecord &file = answer.report.files.front();
    file.status = FileStatus::Partial;
    file.reason += (file.reason.empty() ? "" : "\n") + reason;
  }

  [[nodiscard]] FrontendJob job(Language language, Arguments flags, const Arguments &extra) const {
    // One set of flags may be given for C and C++ files together.
    llvm::copy_if(build_.clangFlags, std::back_inserter(flags), [&](StringRef flag) {
      return !flag.starts_with("-std=") || flag.contains("++") == (language != Language::C);
    });
    llvm::append_range(flags, extra);
    // Clang makes errors of some things that GCC and nvcc let pass.
    if (language == Language::Cuda || build_.compiler == Compiler::Gcc ||
        build_.compiler == Compiler::Nvcc)
      flags.emplace_back("-Wno-everything");
    static const Arguments fallback = gccHeaderFallback();
    if (!build_.forFrontend)
      llvm::append_range(flags, fallback);
    FrontendJob made{request_.command.directory,
                     request_.command.file,
                     language,
                     std::move(flags),
                     &buffers_,
                     {},
                     build_.forFrontend,
                     &linter_.preambles_,
                     request_.othersFollow,
                     &linter_.inputs_};
    const auto uses = linter_.uses_.find(llvm::is_contained(made.flags, "--cuda-device-only"));
    if (focus_ && uses != linter_.uses_.end())
      made.unparsed = uses->second.apartFrom(focus_->unedited);
    if (!toolkit_.empty())
      made.toolkitFolders.push_back(toolkit_ + "/include");
    return made;
  }

  /// A build for a GPU that has no model of its own is still worth linting.
  const Target &targetFor(const std::string &gpu) {
    auto target = findTarget(gpu);
    if (target)
      return *target;
    llvm::consumeError(target.takeError());
    notice(text("there is no model of {0}, so the figures are for {1}", gpu, kDefaultGpu));
    return llvm::cantFail(findTarget(kDefaultGpu));
  }

  SourceIndex index(const CompiledUnit &unit) {
    SourceIndex made = indexSource(unit.ast);
    made.facts.systemFiles = unit.files.system;
    llvm::append_range(answer.sources, unit.files.user);
    if (focus_ && !focus_->spans.empty())
      narrowTo(focus_->spans, unit.module, SourceMap(made.facts));
    return made;
  }

  /// Fixes are proposed while the AST is there.
  void publish(Report found, CompiledUnit &unit, const SourceMap &map, bool fixable = true) {
    found.normalize();
    weighFindings(found.findings, map);
    if (fixable && !focus_ && settings_.fixes && !found.findings.empty()) {
      llvm::append_range(candidates, proposeFixes(RewriteContext(unit, buffers_, found, build_)));
      if (!candidates.empty())
        linter_.uses_.try_emplace(unit.ast.getLangOpts().CUDAIsDevice, unit.ast);
    }
    answer.report.append(std::move(found));
  }

  void noteStepLimit() {
    std::set<std::string> names;
    for (const KernelRecord &kernel : answer.report.kernels)
      if (StringRef(kernel.reason).contains(kOutOfSteps))
        names.insert(quote(StringRef(kernel.name).split('<').first));
    if (!names.empty())
      markPartial(text("a warp of {0} passed the evaluator's limit of {1} steps, so later loops "
                       "were run only once",
                       listed(llvm::to_vector(names)), kWarpSteps));
  }

  /// Whether some loop that runs on the host lies where this pass looks.
  [[nodiscard]] bool focusesOnHost(const SourceFacts &facts) const {
    return !focus_ || focus_->spans.empty() ||
           llvm::any_of(llvm::make_second_range(facts.statements), [&](const Statement &s) {
             return s.kind == Statement::Kind::Loop && !s.onDevice &&
                    llvm::any_of(focus_->spans,
                                 [&](const SourceSpan &span) { return span.contains(s.where); });
           });
  }

  /// Returns whether the host side is worth compiling too.
  bool lintKernels(CompiledUnit &unit, const Target &target) {
    const SourceIndex source = index(unit);
    const SourceMap map(source.facts);
    isGpuProgram_ = source.isGpuProgram;
    if (!unit.hostErrors.empty())
      markPartial("its host code does not compile, so launches may have been missed:\n" +
                  unit.hostErrors);
    if (settings_.anyEnabled("simt-")) {
      KernelIndex kernels = indexKernels(unit);
      switchAssertions(unit.module, true);
      unsigned late = 0;
      publish(analyzeKernels(unit.module, kernels.facts, map, target, settings_,
                             [&] {
                               late += Clock::now() > linter_.deadline_ ? 1 : 0;
                               return late > 0;
                             }),
              unit, map);
      answer.report.append({.kernels = std::move(kernels.skipped)});
      noteStepLimit();
      ranLate = late > 0;
      linter_.repeatable_ &= !ranLate;
      if (late > 0)
        markPartial(text("{0} left when the time limit of {1} s drew near",
                         counted(late, "kernel") + (late == 1 ? " was" : " were"),
                         settings_.timeoutSeconds));
    }
    return source.hasHostArrayLoops && unit.hostErrors.empty() && focusesOnHost(source.facts);
  }

  /// GCC's verdicts, if the build is GCC's and it can be asked.
  std::optional<GccVerdicts> consultGcc(Language language) {
    if (build_.compiler == Compiler::Nvcc)
      notice("for host loops in files that nvcc builds, the verdicts are Clang's");
    if (build_.compiler != Compiler::Gcc)
      return std::nullopt;
    auto compiler =
        trustedCompiler(build_.program, request_.command.directory, request_.allowedCompilers);
    const auto left =
        std::chrono::duration_cast<std::chrono::seconds>(linter_.deadline_ - Clock::now()).count();
    const bool trusted = static_cast<bool>(compiler);
    auto verdicts = trusted ? askGcc(*compiler, build_, language, request_.command, buffers_,
                                     std::max<long>(1, left / 2))
                            : compiler.takeError();
    if (!verdicts) {
      linter_.repeatable_ &= !trusted || focus_;
      notice(
          text("the verdicts on loops are Clang's, because {0}", toString(verdicts.takeError())));
      return std::nullopt;
    }
    if (verdicts->cheapCostModel)
      notice("at -O2 GCC vectorizes few loops, even with the causes removed; -O3 or "
             "-ftree-vectorize lifts that");
    askedGcc = true;
    for (const std::string &header : verdicts->headers)
      if (!linter_.inputs_.contains(header))
        linter_.inputs_[header] = stampOfFile(header);
    return std::move(*verdicts);
  }

  void lintLoops(CompiledUnit &unit, Language language) {
    const SourceIndex source = index(unit);
    const SourceMap map(source.facts);
    publish({.findings = findVectorHazards(unit.module, map, settings_)}, unit, map);
    Settings others = settings_;
    others.disabled.insert({kMissingTail.str(), kMisalignedAccess.str()});
    if (!others.anyEnabled("simd-"))
      return;
    const bool hasLoops =
        llvm::any_of(llvm::make_second_range(source.facts.statements),
                     [](const Statement &s) { return s.kind == Statement::Kind::Loop; });
    const std::optional<GccVerdicts> gcc = hasLoops ? consultGcc(language) : std::nullopt;
    switchAssertions(unit.module, false);
    // Most host code of a CUDA file only launches kernels, in many instantiations.
    if (language == Language::Cuda && !focus_)
      narrowTo(source.hostLoops, unit.module, map);
    Report loops = analyzeLoops(unit.module, unit.optimize, map, settings_, gcc ? &*gcc : nullptr);
    if (!unit.vectorizes) {
      loops.findings.clear();
      for (LoopRecord &loop : loops.loops)
        loop = {loop.where,
                loop.function,
                loop.analyzed,
                false,
                0,
                "the command turns the vectorizer off"};
      if (hasLoops)
        notice("loops get no findings where the command turns the vectorizer off");
    } else if (build_.raisedLevel && !loops.loops.empty()) {
      notice("loops were judged at -O2 where the flags ask for less, or for nothing");
      for (Finding &finding : loops.findings)
        finding.assumptions.push_back(kRaisedLevel.str());
    }
    // Such a program's host loops set up and check what the kernels do. No fix makes that matter.
    if (isGpuProgram_)
      for (Finding &finding : loops.findings)
        finding.level = Level::Note;
    publish(std::move(loops), unit, map, /*fixable=*/!isGpuProgram_);
  }

  Linter &linter_;
  const Request &request_;
  const Settings &settings_;
  Build build_;
  const std::string &toolkit_;
  const Buffers &buffers_;
  const Focus *focus_;
  bool isGpuProgram_ = false;
};

Linter::Linter(const Request &request, Build build, Preambles &preambles)
    : request_(request), build_(std::move(build)), preambles_(preambles),
      toolkit_(findToolkit(request.cudaPath, build_.cudaPath)),
      // What is left of the time limit is for handing in the results.
      deadline_(Clock::now() +
                std::chrono::milliseconds(request.settings.timeoutSeconds * 850ULL)) {}

/// Adds the likely remedy to the compiler's errors.
std::string Linter::withHints(std::string reason) const {
  const bool cuda = build_.language == Language::Cuda;
  if (build_.compiler == Compiler::Unnamed && StringRef(reason).contains("file not found"))
    reason += "\nto give it include paths, name the build with -p, or add '-- -I FOLDER'";
  if (!cuda && StringRef(reason).contains("__global__"))
    reason += "\nif it is CUDA, add '-- -x cuda'";
  if (cuda && toolkit_.empty() && reason.starts_with("it does not compile"))
    reason += "\nit was compiled without a CUDA toolkit, against headers that cover only "
              "ordinary kernels";
  return reason;
}

/// A file that came with no compiler is tried in newer C++ too, and a lone header in C.
llvm::Error Linter::attemptLanguages(Pass &pass) {
  const auto attempt = [&](Language language, Arguments extra) {
    language_ = language;
    extraFlags_ = std::move(extra);
    return pass.attempt(language_, extraFlags_);
  };
  Language language = build_.language.value_or(Language::Cxx);
  if (!build_.language) {
    if (StringRef(contentsOf(request_.command.file, request_.buffers)).contains("__global__"))
      language = Language::Cuda;
    else if (llvm::any_of(build_.clangFlags,
                          [](StringRef f) { return f.starts_with("-std=") && !f.contains("++"); }))
      language = Language::C;
  }
  llvm::Error first = attempt(language, {});
  if (!first || build_.compiler != Compiler::Unnamed || build_.namesStandard)
    return first;
  const std::string reason = toString(std::move(first));
  const bool mayBeC = !build_.language && language == Language::Cxx;
  if (!StringRef(reason).contains("file not found") &&
      ((language != Language::C && !llvm::errorToBool(attempt(language, {"-std=gnu++20"}))) ||
       (mayBeC && !llvm::errorToBool(attempt(Language::C, {})))))
    return llvm::Error::success();
  return llvm::createStringError(reason);
}

std::pair<Answer, std::vector<Candidate>> Linter::lint() {
  const auto start = Clock::now();
  Pass pass(*this, request_.buffers, nullptr);
  if (llvm::Error error = attemptLanguages(pass))
    return {Answer::failed(request_.command.file, withHints(toString(std::move(error)))), {}};
  if (build_.compiler == Compiler::Unnamed)
    for (const std::string &flag : build_.unknownFlags)
      pass.answer.report.notices.push_back(
          text("the flag '{0}' is not known, and was ignored", flag));
  status_ = pass.answer.report.files.front().status;
  askedGcc_ = pass.askedGcc;
  duration_ = Clock::now() - start;
  return {std::move(pass.answer), std::move(pass.candidates)};
}

void Linter::addHeat(Report &report) {
  const auto isOnHost = [](const Finding &finding) { return finding.rule.starts_with("simd-"); };
  if (request_.profile.empty() || llvm::none_of(report.findings, isOnHost))
    return;
  noteInput(inputs_, request_.profile, stampOfFile(request_.profile));
  if (llvm::Error error =
          Pass(*this, request_.buffers, nullptr).measure(language_, extraFlags_, report.findings))
    report.notices.push_back(text("{0} got no heat from the profile, because {1}",
                                  request_.command.file, toString(std::move(error))));
}

Relinted Linter::relint(const Buffers &buffers, const Focus &focus) {
  using enum Relinted::Outcome;
  // A trial that ran past the limit would cost the findings too.
  if (Clock::now() + 2 * duration_ > deadline_) {
    repeatable_ = false;
    return {OutOfTime};
  }
  Pass pass(*this, buffers, &focus);
  if (llvm::errorToBool(pass.attempt(language_, extraFlags_)))
    return {Refused};
  if (pass.ranLate)
    return {OutOfTime};
  Report &report = pass.answer.report;
  if (report.files.front().status > status_ || (askedGcc_ && !pass.askedGcc))
    return {Refused};
  report.normalize();
  return {Linted, std::move(report)};
}

} // namespace lanelint
