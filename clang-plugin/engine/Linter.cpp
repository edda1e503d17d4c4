#include "clang-plugin/engine/Linter.h"

#include "clang-plugin/ast/Ast.h"
#include "clang-plugin/checks/IsaDispatch.h"
#include "clang-plugin/compile/flags/GpuFlags.h"
#include "clang-plugin/compile/toolchain/HostHeaders.h"
#include "clang-plugin/engine/NotAnalyzed.h"
#include "clang-plugin/engine/OlderGpus.h"
#include "clang-plugin/engine/SerialForm.h"
#include "clang-plugin/facts/SourceIndex.h"
#include "clang-plugin/rewrites/Inspection.h"
#include "clang-plugin/rewrites/Rewrite.h"
#include "core/NotAnalyzed.h"
#include "core/Text.h"
#include "passes/cpu/hazards/Hazards.h"
#include "passes/source/Assertions.h"
#include "passes/source/Focus.h"
#include "passes/source/Heat.h"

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
    const Language language = reading.language;
    const std::optional<Dialect> dialect = dialectOf(language);
    dialect_ = dialect.value_or(Dialect::Cuda);
    if (!dialect)
      return lintCpuCode(job(reading));
    std::vector<std::string> notices;
    auto gpus = chooseGpus(build_.gpus, settings_.gpu, defaultGpuOf(*dialect), notices);
    bool hostLoops = focus_ && focus_->hostOnly;
    for (const JudgedGpu &gpu : llvm::ArrayRef(gpus).take_front(hostLoops ? 0 : gpus.size()))
      if (auto error = compile(job(reading, &gpu, Side::Device), [&](CompiledUnit &unit) {
            hostLoops = lintKernels(unit, language, gpu);
          })) {
        return &gpu == &gpus.front()
                   ? std::move(error)
                   : failure("for {0}, {1}", gpu.name, toString(std::move(error)));
      }
    if (language == Language::Cuda && settings_.gpu.empty() && !(focus_ && focus_->hostOnly))
      if (llvm::Error error = lintOlderGpus(reading, gpus))
        return error;
    joinFindings(answer.report.findings, gpus);
    llvm::append_range(answer.report.notices, notices);
    noteStandIn(reading);
    if (language != Language::Ascend && settings_.anyEnabled("simd-"))
      lintHostSide(reading, gpus.front(), hostLoops);
    return llvm::Error::success();
  }

  llvm::Error measure(Reading reading, std::vector<Finding> &findings) {
    auto flag = profileFlag(request_.profile);
    if (!flag)
      return flag.takeError();
    reading.flags.push_back(std::move(*flag));
    const JudgedGpu any{kDefaultGpu.str(), &llvm::cantFail(findTarget(kDefaultGpu))};
    FrontendJob profiled = job(reading, dialectOf(reading.language) ? &any : nullptr);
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
  /// The device's side compiled, but host code had errors.
  bool hadHostErrors = false;

private:
  void notice(std::string remark) { answer.report.notices.push_back(std::move(remark)); }

  /// Adds them to `gpus`. A trial of fixes takes those that the first pass took.
  llvm::Error lintOlderGpus(const Reading &reading, std::vector<JudgedGpu> &gpus) {
    const size_t judged = gpus.size();
    const SourceFiles files{.user = {answer.sources.begin(), answer.sources.end()}};
    for (const JudgedGpu &gpu :
         focus_ ? linter_.olderGpus_
                : gpusWithOtherCode(build_, reading.toolkit, gpus.front(), files, buffers_)) {
      llvm::Error error = compile(job(reading, &gpu, Side::Device), [&](CompiledUnit &unit) {
        lintKernels(unit, reading.language, gpu);
      });
      if (!error)
        gpus.push_back(gpu);
      else if (focus_)
        return error;
      else
        answer.report.findings.push_back(
            describeLostGpu(request_.command.file, gpu.name, toString(std::move(error))));
    }
    if (!focus_)
      linter_.olderGpus_.assign(gpus.begin() + static_cast<std::ptrdiff_t>(judged), gpus.end());
    return llvm::Error::success();
  }

  llvm::Error lintCpuCode(const FrontendJob &real) {
    std::vector<SourceSpan> regions;
    if (llvm::Error error =
            compile(real, [&](CompiledUnit &unit) { regions = lintLoops(unit, real.language); }))
      return error;
    return regions.empty() ? llvm::Error::success()
                           : compile(serialForm(real),
                                     [&](CompiledUnit &unit) { lintSerialForm(unit, regions); });
  }

  void lintSerialForm(CompiledUnit &unit, llvm::ArrayRef<SourceSpan> regions) {
    const SourceIndex source = index(unit);
    const SourceMap map(source.facts);
    Report found{.findings = findVectorHazards(unit.module, map, settings_)};
    if (unit.vectorizes && !answer.report.loops.empty() && !isGpuProgram_) {
      switchAssertions(unit.module, false);
      narrowTo(regions, unit.module, map);
      // The advice must suit GCC, whose verdicts are on the real form.
      const GccVerdicts none;
      Report serial =
          analyzeLoops(unit.module, unit.optimize, map, settings_, gccComplaints ? &none : nullptr);
      llvm::append_range(found.findings,
                         takeSerialCauses(answer.report, std::move(serial), regions, map));
    }
    publish(std::move(found), unit, map);
  }

  /// Without that side's own compilation, its loops are accounted for as the device's side saw
  /// them.
  void lintHostSide(const Reading &reading, const JudgedGpu &gpu, bool compiles) {
    std::string cause = "the file's host code does not compile";
    if (compiles) {
      llvm::Error error = lintCpuCode(job(reading, &gpu, Side::Host));
      if (!error)
        return;
      cause = "on the host's side " + toString(std::move(error));
    }
    hadHostErrors |= compiles;
    if (focus_)
      return;
    Report lost{.loops = std::move(hostLoops_)};
    reportLostLoops(lost, cause, "mend the errors, or give the build's flags with -p",
                    isGpuProgram_ ? Level::Note : Level::Warning);
    answer.report.append(std::move(lost));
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

  [[nodiscard]] FrontendJob job(const Reading &reading, const JudgedGpu *gpu = nullptr,
                                Side side = Side::Host) {
    FrontendJob made = linter_.jobs_.make(build_, reading, buffers_, gpu, side);
    const auto uses = linter_.uses_.find(side == Side::Device);
    if (focus_ && uses != linter_.uses_.end())
      made.unparsed = uses->second.apartFrom(focus_->unedited);
    if (!firstJob)
      firstJob = made;
    return made;
  }

  SourceIndex index(const CompiledUnit &unit) {
    SourceIndex made = indexSource(unit.ast);
    made.facts.systemFiles = unit.files.system;
    made.facts.hasUnusedFunctions = unit.hasUnusedFunctions;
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
    hostLoops_ = describeHostLoops(source.facts);
    hadHostErrors |= !unit.hostErrors.empty();
    if (settings_.anyEnabled("simt-")) {
      KernelIndex kernels = indexKernels(unit, build_.relocatable);
      Registers &registers = linter_.registers_[gpu.name];
      if (language != Language::Cuda || !compilesFor(language, gpu.name))
        registers.giveUp("they are known only for CUDA on a GPU that ptxas serves");
      else if (settings_.registers && !focus_ && !kernels.facts.empty())
        registers.find(request_, build_, gpu.name, unit.module, kernels.facts, linter_.deadline_);
      registers.describe(kernels.facts);
      if (kernels.hasVectorCode && (!kernels.facts.empty() || !kernels.skipped.empty()))
        notice("of Ascend's kernels only the SIMT code is analyzed, and not the vector code");
      if (!focus_) {
        llvm::append_range(answer.report.findings,
                           findLostLaunches(unit, kernels, request_.command.file));
        answer.report.append(std::move(kernels.account));
      }
      switchAssertions(unit.module, true);
      publish(analyzeKernels(unit.module, kernels.facts, map, *gpu.model, settings_,
                             [&] { return ranLate |= Clock::now() > linter_.deadline_; }),
              unit, map);
      answer.report.append({.kernels = std::move(kernels.skipped)});
      linter_.repeatable_ &= !ranLate && registers.isRepeatable();
    }
    return (source.hasHostArrayLoops ||
            (language != Language::OpenCl && mayHideHostCode(unit.files, buffers_))) &&
           unit.hostErrors.empty() && unit.missingHeaders.empty() && focusesOnHost(source.facts);
  }

  /// GCC's verdicts, if the build is GCC's and it can be asked.
  std::optional<GccVerdicts> consultGcc() {
    if (build_.compiler == Compiler::Nvcc)
      notice("for host loops in files that nvcc builds, the verdicts are Clang's");
    if (build_.compiler != Compiler::Gcc || request_.withoutGcc)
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

  /// Returns OpenMP's regions. If there are any, the faults are left to the serial form.
  std::vector<SourceSpan> lintLoops(CompiledUnit &unit, Language language) {
    const SourceIndex source = index(unit);
    const SourceMap map(source.facts);
    if (source.openMpRegions.empty())
      publish({.findings = findVectorHazards(unit.module, map, settings_)}, unit, map);
    if (settings_.enabled(kIsaDispatch) && !focus_)
      publish({.findings = findUncheckedDispatch(unit.ast)}, unit, map, /*fixable=*/false);
    Settings others = settings_;
    others.disabled.insert({kMissingTail.str(), kMisalignedAccess.str(), kIsaDispatch.str()});
    if (!others.anyEnabled("simd-"))
      return source.openMpRegions;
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
    if (!focus_)
      reportLostLoops(loops,
                      "some function that nobody calls needs instructions that the build lacks, so "
                      "all such were left out",
                      "give that function a `target` attribute, or put it behind an #if",
                      Level::Warning);
    // Such a program's host loops set up and check what the kernels do. No fix makes that matter.
    if (isGpuProgram_)
      for (Finding &finding : loops.findings)
        finding.level = Level::Note;
    publish(std::move(loops), unit, map, /*fixable=*/!isGpuProgram_);
    return source.openMpRegions;
  }

  Linter &linter_;
  const Request &request_;
  const Settings &settings_;
  Build build_;
  Dialect dialect_ = Dialect::Cuda;
  const Buffers &buffers_;
  const Focus *focus_;
  bool isGpuProgram_ = false;
  std::vector<LoopRecord> hostLoops_;
};

Linter::Linter(const Request &request, Build build, Preambles &preambles)
    : request_(request), build_(std::move(build)),
      // What is left of the time limit is for handing in the results.
      deadline_(Clock::now() + std::chrono::milliseconds(request.settings.timeoutSeconds * 850ULL)),
      jobs_(request, preambles, inputs_) {
  for (const std::string &file : build_.responseFiles)
    noteInput(inputs_, file, stampOfFile(file));
}

llvm::Expected<std::unique_ptr<Linter::Pass>> Linter::attemptReadings() {
  // A module that the file imports only under an #if may well fail.
  const std::string moduleErrors = toString(jobs_.compileModules());
  Readings readings(request_, build_);
  while (const std::optional<Reading> next = readings.next()) {
    reading_ = *next;
    auto pass = std::make_unique<Pass>(*this, request_.buffers, nullptr);
    llvm::Error error = pass->attempt(reading_);
    if (!error)
      return pass;
    readings.fail(toString(std::move(error)),
                  !jobs_.toolchainFor(build_, reading_.language).identity.empty());
  }
  return llvm::createStringError(moduleErrors.empty() ? readings.reason() : moduleErrors);
}

std::pair<Answer, std::vector<Candidate>> Linter::lint() {
  const auto start = Clock::now();
  auto attempted = attemptReadings();
  if (!attempted)
    return {Answer::failed(request_.command.file, toString(attempted.takeError())), {}};
  Pass &pass = **attempted;
  settleStatus(pass.answer.report);
  if (reading_.asClang)
    pass.answer.report.notices.push_back(text("{0} was read with Clang's own macros, because with "
                                              "those of its compiler Clang cannot compile it",
                                              request_.command.file));
  if (build_.compiler == Compiler::Unnamed)
    for (const std::string &flag : build_.unknownFlags)
      pass.answer.report.notices.push_back(
          text("the flag '{0}' is not known, and was ignored", flag));
  if (reading_.language != Language::OpenCl && !crossHeaderFallback(build_).empty() &&
      jobs_.toolchainFor(build_, reading_.language).defaults.empty())
    pass.answer.report.notices.push_back(
        text("there is no C library for {0}, so the host's headers stood in", build_.target));
  hadHostErrors_ = pass.hadHostErrors;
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
  // The code that is for GCC alone has its pragmas.
  if (!job.identity.empty())
    warnings.emplace_back("-Wno-unknown-pragmas");
  if (llvm::any_of(edited.edits(),
                   [&](const Edit &edit) { return edit.file != request_.command.file; }))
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
  if ((pass.hadHostErrors && !hadHostErrors_) || (askedGcc_ && !pass.gccComplaints))
    return {Refused};
  report.normalize();
  return {Linted, std::move(report),
          [this, &edited, job = *pass.firstJob, fromGcc = pass.gccComplaints] {
            return findRegressions(job, edited, fromGcc);
          }};
}

} // namespace lanelint
