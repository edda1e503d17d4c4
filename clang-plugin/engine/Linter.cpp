#include "clang-plugin/engine/Linter.h"

#include "clang-plugin/ast/Ast.h"
#include "clang-plugin/checks/IsaDispatch.h"
#include "clang-plugin/compile/GpuFlags.h"
#include "clang-plugin/compile/HostHeaders.h"
#include "clang-plugin/facts/Kernels.h"
#include "clang-plugin/facts/SourceIndex.h"
#include "clang-plugin/rewrites/Inspection.h"
#include "clang-plugin/rewrites/Rewrite.h"
#include "core/Text.h"
#include "passes/Assertions.h"
#include "passes/Focus.h"
#include "passes/Heat.h"
#include "passes/intrinsics/Hazards.h"
#include "passes/warp/Trace.h"

namespace lanelint {

using llvm::StringRef;
using Clock = std::chrono::steady_clock;

namespace {

constexpr StringRef kRaisedLevel = "the file is built with -O2 or more";

} // namespace

/// One compilation of the file, or of a GPU program's host side and its device side for each GPU.
class Linter::Pass {
public:
  /// `focus` is null for the first pass, which also proposes fixes.
  Pass(Linter &linter, const Buffers &buffers, const Focus *focus)
      : linter_(linter), request_(linter.request_), settings_(request_.settings),
        build_(linter.build_), buffers_(buffers), focus_(focus) {
    if (focus) {
      llvm::append_range(build_.clangFlags, focus->flags);
      llvm::append_range(build_.gccFlags, focus->flags);
    }
    answer.report.files.push_back({request_.command.file});
  }

  llvm::Error attempt(const Reading &reading) {
    const auto &[language, toolkit, extra] = reading;
    const std::optional<Dialect> dialect = dialectOf(language);
    dialect_ = dialect.value_or(Dialect::Cuda);
    if (!dialect)
      return compile(job(reading, runtimeHeaderFallback(build_, toolkit), /*ownFirst=*/true),
                     [&](CompiledUnit &unit) { lintLoops(unit, language); });
    std::vector<std::string> notices;
    const auto gpus = chooseGpus(build_.gpus, settings_.gpu, defaultGpuOf(*dialect), notices);
    bool hostLoops = focus_ && focus_->hostOnly;
    for (const JudgedGpu &gpu : llvm::ArrayRef(gpus).take_front(hostLoops ? 0 : gpus.size()))
      if (auto error =
              compile(job(reading, gpuFlags(language, toolkit, gpu, Side::Device)),
                      [&](CompiledUnit &unit) { hostLoops = lintKernels(unit, language, gpu); })) {
        answer = {{.files = {{request_.command.file}}}};
        candidates.clear();
        return &gpu == &gpus.front()
                   ? std::move(error)
                   : failure("for {0}, {1}", gpu.name, toString(std::move(error)));
      }
    joinFindings(answer.report.findings, gpus);
    llvm::append_range(answer.report.notices, notices);
    noteStandIn(reading);
    if (hostLoops && language != Language::Ascend && settings_.anyEnabled("simd-"))
      if (auto error = compile(job(reading, gpuFlags(language, toolkit, gpus.front(), Side::Host)),
                               [&](CompiledUnit &unit) { lintLoops(unit, language); }))
        markPartial("its host loops were not analyzed, because " + toString(std::move(error)));
    return llvm::Error::success();
  }

  llvm::Error measure(Reading reading, std::vector<Finding> &findings) {
    auto flag = profileFlag(request_.profile);
    if (!flag)
      return flag.takeError();
    reading.flags.push_back(std::move(*flag));
    const JudgedGpu any{kDefaultGpu.str(), &llvm::cantFail(findTarget(kDefaultGpu))};
    FrontendJob profiled = job(reading,
                               dialectOf(reading.language)
                                   ? gpuFlags(reading.language, reading.toolkit, any, Side::Host)
                                   : runtimeHeaderFallback(build_, reading.toolkit),
                               /*ownFirst=*/true);
    profiled.asBuilt = true;
    return compile(profiled, [&](CompiledUnit &unit) {
      nameAsInProfile(unit.module, request_.profile);
      const SourceFacts facts{.systemFiles = unit.files.system};
      measureHeat(findings, unit.optimize, SourceMap(facts));
    });
  }

  Answer answer;
  std::vector<Candidate> candidates;
  /// Empty unless GCC was asked.
  std::optional<std::vector<Complaint>> gccComplaints;
  /// Of the first compilation.
  std::optional<FrontendJob> firstJob;
  bool ranLate = false;

private:
  void notice(std::string remark) { answer.report.notices.push_back(std::move(remark)); }

  void markPartial(const std::string &reason) {
    FileRecord &file = answer.report.files.front();
    file.status = FileStatus::Partial;
    if (!StringRef(file.reason).contains(reason))
      file.reason += (file.reason.empty() ? "" : "\n") + reason;
  }

  void noteStandIn(const Reading &reading) {
    if (!reading.toolkit.empty())
      return;
    if (reading.language == Language::Cuda && request_.cudaPath != kNoToolkit &&
        build_.cudaPath != kNoToolkit)
      notice("no CUDA toolkit was found, so lanelint's stand-in headers were used");
    if (reading.language == Language::Hip && build_.rocmPath != kNoToolkit)
      notice(text("{0}, so lanelint's stand-in headers were used",
                  findRocm(build_.rocmPath).empty()
                      ? "ROCm was not found"
                      : "some files do not compile with ROCm's own headers"));
  }

  /// `added` goes before the command's own flags, or with `ownFirst` after them.
  [[nodiscard]] FrontendJob job(const Reading &reading, const Arguments &added,
                                bool ownFirst = false) {
    const Language language = reading.language;
    Arguments flags = flagsFitting(language, build_);
    flags.insert(ownFirst ? flags.end() : flags.begin(), added.begin(), added.end());
    llvm::append_range(flags, reading.flags);
    if (language != Language::OpenCl && !build_.forFrontend)
      llvm::append_range(flags, crossHeaderFallback(build_));
    // Clang makes errors of some things that GCC and nvcc let pass.
    if (dialectOf(language) || build_.compiler == Compiler::Gcc ||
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
    const auto uses = linter_.uses_.find(language == Language::OpenCl ||
                                         llvm::is_contained(made.flags, "--cuda-device-only"));
    if (focus_ && uses != linter_.uses_.end())
      made.unparsed = uses->second.apartFrom(focus_->unedited);
    if (!reading.toolkit.empty())
      made.toolkitFolders.push_back(reading.toolkit + "/include");
    if (!firstJob)
      firstJob = made;
    return made;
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
      const RewriteContext context(unit, buffers_, found, build_, dialect_);
      llvm::append_range(candidates, proposeFixes(context));
      if (!candidates.empty())
        linter_.uses_.try_emplace(isDeviceSide(unit.ast.getLangOpts()), context.calls, unit.ast);
    }
    answer.report.append(std::move(found));
  }

  void noteVectorCode(const KernelIndex &kernels, const CompiledUnit &unit) {
    if (kernels.hasVectorCode && kernels.facts.empty() && kernels.skipped.empty() && !focus_)
      markPartial("it has only vector code, which is not analyzed");
    else if (kernels.hasVectorCode)
      notice("of Ascend's kernels only the SIMT code is analyzed, and not the vector code");
    if (!unit.lostVectorCode || focus_)
      return;
    const auto noteLost = [&](StringRef name) {
      markPartial(text("'{0}' may be launched in vector code that was not understood", name));
    };
    for (const KernelRecord &skipped : kernels.skipped)
      noteLost(skipped.name);
    for (const KernelFacts &facts : llvm::make_second_range(kernels.facts))
      if (facts.launches.empty())
        noteLost(facts.name);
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
  bool lintKernels(CompiledUnit &unit, Language language, const JudgedGpu &gpu) {
    const SourceIndex source = index(unit);
    const SourceMap map(source.facts);
    isGpuProgram_ = source.isGpuProgram;
    if (!unit.missingHeaders.empty())
      markPartial(text("{0} {1} not found, so its kernels were compiled without, and launches may "
                       "have been missed",
                       listed(unit.missingHeaders),
                       unit.missingHeaders.size() == 1 ? "was" : "were"));
    if (!unit.hostErrors.empty())
      markPartial("its host code does not compile, so launches may have been missed:\n" +
                  unit.hostErrors);
    if (settings_.anyEnabled("simt-")) {
      KernelIndex kernels = indexKernels(unit);
      Registers &registers = linter_.registers_[gpu.name];
      if (language != Language::Cuda || !compilesFor(language, gpu.name))
        registers.giveUp("they are known only for CUDA on a GPU that ptxas serves");
      else if (settings_.registers && !focus_ && !kernels.facts.empty())
        registers.find(request_, build_, gpu.name, unit.module, kernels.facts, linter_.deadline_);
      registers.describe(kernels.facts);
      noteVectorCode(kernels, unit);
      switchAssertions(unit.module, true);
      unsigned late = 0;
      publish(analyzeKernels(unit.module, kernels.facts, map, *gpu.model, settings_,
                             [&] {
                               late += Clock::now() > linter_.deadline_ ? 1 : 0;
                               return late > 0;
                             }),
              unit, map);
      answer.report.append({.kernels = std::move(kernels.skipped)});
      noteStepLimit();
      for (const KernelRecord &kernel : answer.report.kernels)
        if (StringRef(kernel.reason).contains(kTooLargeFor))
          markPartial(text("'{0}' was left out, because {1}", kernel.name, kernel.reason));
      ranLate |= late > 0;
      linter_.repeatable_ &= !ranLate && registers.isRepeatable();
      if (late > 0)
        markPartial(text("{0} left when the time limit of {1} s drew near",
                         counted(late, "kernel") + (late == 1 ? " was" : " were"),
                         settings_.timeoutSeconds));
    }
    return source.hasHostArrayLoops && unit.hostErrors.empty() && unit.missingHeaders.empty() &&
           focusesOnHost(source.facts);
  }

  /// GCC's verdicts, if the build is GCC's and it can be asked.
  std::optional<GccVerdicts> consultGcc() {
    if (build_.compiler == Compiler::Nvcc)
      notice("for host loops in files that nvcc builds, the verdicts are Clang's");
    if (build_.compiler != Compiler::Gcc)
      return std::nullopt;
    auto asked = linter_.askOwnGcc(build_, buffers_);
    if (!asked) {
      notice(text("the verdicts on loops are Clang's, because {0}", toString(asked.takeError())));
      return std::nullopt;
    }
    if (asked->verdicts.cheapCostModel)
      notice("at -O2 GCC vectorizes few loops, even with the causes removed; -O3 or "
             "-ftree-vectorize lifts that");
    gccComplaints = std::move(asked->complaints);
    for (const std::string &header : asked->verdicts.headers)
      if (!linter_.inputs_.contains(header))
        linter_.inputs_[header] = stampOfFile(header);
    return std::move(asked->verdicts);
  }

  void lintLoops(CompiledUnit &unit, Language language) {
    const SourceIndex source = index(unit);
    const SourceMap map(source.facts);
    publish({.findings = findVectorHazards(unit.module, map, settings_)}, unit, map);
    if (settings_.enabled(kIsaDispatch) && !focus_)
      publish({.findings = findUncheckedDispatch(unit.ast)}, unit, map, /*fixable=*/false);
    Settings others = settings_;
    others.disabled.insert({kMissingTail.str(), kMisalignedAccess.str(), kIsaDispatch.str()});
    if (!others.anyEnabled("simd-"))
      return;
    const bool hasLoops =
        llvm::any_of(llvm::make_second_range(source.facts.statements),
                     [](const Statement &s) { return s.kind == Statement::Kind::Loop; });
    const std::optional<GccVerdicts> gcc = hasLoops ? consultGcc() : std::nullopt;
    switchAssertions(unit.module, false);
    // Most host code of a CUDA file only launches kernels, in many instantiations.
    if (dialectOf(language) && !focus_)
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
  Dialect dialect_ = Dialect::Cuda;
  const Buffers &buffers_;
  const Focus *focus_;
  bool isGpuProgram_ = false;
};

Linter::Linter(const Request &request, Build build, Preambles &preambles)
    : request_(request), build_(std::move(build)), preambles_(preambles),
      // What is left of the time limit is for handing in the results.
      deadline_(Clock::now() +
                std::chrono::milliseconds(request.settings.timeoutSeconds * 850ULL)) {}

llvm::Error Linter::attemptReadings(Pass &pass) {
  Readings readings(request_, build_);
  while (const std::optional<Reading> next = readings.next()) {
    reading_ = *next;
    llvm::Error error = pass.attempt(reading_);
    if (!error)
      return error;
    readings.fail(toString(std::move(error)));
  }
  return llvm::createStringError(readings.reason());
}

std::pair<Answer, std::vector<Candidate>> Linter::lint() {
  const auto start = Clock::now();
  Pass pass(*this, request_.buffers, nullptr);
  if (llvm::Error error = attemptReadings(pass))
    return {Answer::failed(request_.command.file, toString(std::move(error))), {}};
  if (build_.compiler == Compiler::Unnamed)
    for (const std::string &flag : build_.unknownFlags)
      pass.answer.report.notices.push_back(
          text("the flag '{0}' is not known, and was ignored", flag));
  if (reading_.language != Language::OpenCl && !crossHeaderFallback(build_).empty())
    pass.answer.report.notices.push_back(
        text("there is no C library for {0}, so the host's headers stood in", build_.target));
  status_ = pass.answer.report.files.front().status;
  gccComplaints_ = pass.gccComplaints;
  askedGcc_ = gccComplaints_.has_value();
  duration_ = Clock::now() - start;
  return {std::move(pass.answer), std::move(pass.candidates)};
}

void Linter::addHeat(Report &report) {
  const auto isOnHost = [](const Finding &finding) { return finding.rule.starts_with("simd-"); };
  if (request_.profile.empty() || llvm::none_of(report.findings, isOnHost))
    return;
  noteInput(inputs_, request_.profile, stampOfFile(request_.profile));
  if (llvm::Error error = Pass(*this, request_.buffers, nullptr).measure(reading_, report.findings))
    report.notices.push_back(text("{0} got no heat from the profile, because {1}",
                                  request_.command.file, toString(std::move(error))));
}

llvm::Expected<GccAnswer> Linter::askOwnGcc(const Build &build, const Buffers &buffers) {
  auto compiler =
      trustedCompiler(build.program, request_.command.directory, request_.allowedCompilers);
  if (!compiler)
    return compiler.takeError();
  auto answer = askGcc(*compiler, build, reading_.language, request_.command, buffers,
                       (secondsUntil(deadline_) + 1) / 2);
  // A fix may well fail to compile, and will do so again.
  repeatable_ &= answer || &buffers != &request_.buffers;
  return answer;
}

std::vector<Location> Linter::findRegressions(FrontendJob job, const EditedText &edited,
                                              std::optional<std::vector<Complaint>> fromGcc) {
  Arguments warnings = build_.warningFlags;
  // nvcc cannot be asked, and has these on by default.
  if (build_.compiler == Compiler::Nvcc)
    warnings.insert(warnings.begin(), {"-Wunused-variable", "-Wunused-but-set-variable"});
  if (llvm::any_of(edited.edits(), [&](const Edit &edit) { return edit.file != job.file; }))
    job.preambles = nullptr;
  Inspection after = inspect(job, warnings, edited);
  job.buffers = &request_.buffers;
  Inspection before = inspect(job, warnings, edited);

  const auto ask = [&](const Buffers &buffers) {
    const auto answer = llvm::expectedToOptional(askOwnGcc(build_, buffers));
    return answer ? std::optional(answer->complaints) : std::nullopt;
  };
  if (build_.compiler == Compiler::Gcc && !gccComplaints_)
    gccComplaints_ = ask(request_.buffers);
  if (gccComplaints_) {
    fromGcc = fromGcc ? fromGcc : ask(edited.buffers());
    llvm::append_range(before.complaints, *gccComplaints_);
    llvm::append_range(after.complaints,
                       fromGcc.value_or(std::vector<Complaint>{{.message = "GCC failed"}}));
  }
  return regressions(before, after, edited);
}

Relinted Linter::relint(const EditedText &edited, const Focus &focus) {
  using enum Relinted::Outcome;
  // A trial that ran past the limit would cost the findings too.
  if (Clock::now() + 2 * duration_ > deadline_) {
    repeatable_ = false;
    return {OutOfTime};
  }
  Pass pass(*this, edited.buffers(), &focus);
  if (llvm::errorToBool(pass.attempt(reading_)))
    return {Refused};
  if (pass.ranLate)
    return {OutOfTime};
  Report &report = pass.answer.report;
  if (report.files.front().status > status_ || (askedGcc_ && !pass.gccComplaints))
    return {Refused};
  report.normalize();
  return {Linted, std::move(report),
          [this, &edited, job = *pass.firstJob, fromGcc = pass.gccComplaints] {
            return findRegressions(job, edited, fromGcc);
          }};
}

} // namespace lanelint
