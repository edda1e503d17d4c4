#include "clang-plugin/engine/Linter.h"

#include "clang-plugin/compile/toolchain/HostHeaders.h"
#include "clang-plugin/engine/NotAnalyzed.h"
#include "clang-plugin/rewrites/Inspection.h"
#include "core/Cancellation.h"
#include "core/NotAnalyzed.h"
#include "core/Text.h"
#include "passes/source/Heat.h"

namespace lanelint {

using Clock = std::chrono::steady_clock;

namespace {

std::optional<CompileFailure> run(LintPass &pass) {
  return dialectOf(pass.file.mode.language) ? lintGpuCode(pass) : lintCpuCode(pass, pass.job());
}

} // namespace

llvm::Expected<LintPass> Linter::makeFirstPass() {
  // A module that the file imports only under an #if may well fail.
  const std::string moduleErrors = toString(file_.jobs.compileModules());
  ParseModes modes(request_, file_.build);
  while (const std::optional<ParseMode> next = modes.next()) {
    file_.mode = *next;
    LintPass pass(file_, request_.buffers, nullptr);
    const std::optional<CompileFailure> failed = run(pass);
    if (!failed)
      return pass;
    if (isCancelled())
      return llvm::createStringError(failed->summary);
    modes.fail(*failed, !file_.jobs.toolchainFor(file_.build, next->language).identity.empty());
  }
  return llvm::createStringError(moduleErrors.empty() ? modes.reason() : moduleErrors);
}

std::pair<Answer, std::vector<Candidate>> Linter::lint() {
  const auto start = Clock::now();
  auto attempted = makeFirstPass();
  if (!attempted)
    return {Answer::failed(request_.command.file, toString(attempted.takeError())), {}};
  LintPass &pass = *attempted;
  settleStatus(pass.answer.report);
  llvm::append_range(pass.answer.report.notices, file_.mode.headers.notices);
  // The header may turn up anywhere.
  file_.repeatable &= file_.mode.headers.optional.empty();
  if (file_.mode.asClang)
    pass.answer.report.notices.push_back(text("{0} was read with Clang's own macros, because with "
                                              "those of its compiler Clang cannot compile it",
                                              request_.command.file));
  if (file_.build.compiler == Compiler::Unnamed)
    for (const std::string &flag : file_.build.unknownFlags)
      pass.answer.report.notices.push_back(
          text("the flag '{0}' is not known, and was ignored", flag));
  if (file_.mode.language != Language::OpenCl && !crossHeaderFallback(file_.build).empty() &&
      file_.jobs.toolchainFor(file_.build, file_.mode.language).defaults.empty())
    pass.answer.report.notices.push_back(
        text("there is no C library for {0}, so the host's headers stood in", file_.build.target));
  hadHostErrors_ = pass.hadHostErrors;
  gccComplaints_ = pass.gccComplaints;
  askedGcc_ = gccComplaints_.has_value();
  duration_ = Clock::now() - start;
  return {std::move(pass.answer), std::move(pass.candidates)};
}

void Linter::addHeat(Report &report) {
  const auto isOnHost = [](const Finding &finding) {
    return finding.rule.processor() == Processor::Cpu;
  };
  if (request_.profile.empty() || llvm::none_of(report.findings, isOnHost))
    return;
  noteInput(file_.inputs, request_.profile, stampOfFile(request_.profile));
  const auto giveUp = [&](const std::string &reason) {
    report.notices.push_back(
        text("{0} got no heat from the profile, because {1}", request_.command.file, reason));
  };
  auto flag = profileFlag(request_.profile);
  if (!flag) {
    giveUp(toString(flag.takeError()));
    return;
  }
  const JudgedGpu any{kDefaultGpu.str(), &llvm::cantFail(findTarget(kDefaultGpu))};
  ParseMode mode = file_.mode;
  mode.flags.push_back(std::move(*flag));
  FrontendJob job = file_.jobs.make(file_.build, mode, request_.buffers,
                                    dialectOf(mode.language) ? &any : nullptr);
  job.asBuilt = true;
  if (const auto failed = compile(job, [&](CompiledUnit &unit) {
        nameAsInProfile(unit.module, request_.profile);
        const SourceFacts facts{.systemFiles = unit.files.system};
        measureHeat(report.findings, unit.optimize, SourceMap(facts));
      }))
    giveUp(failed->describe());
}

std::vector<Location> Linter::findRegressions(FrontendJob job, const EditedText &edited,
                                              std::optional<std::vector<Complaint>> fromGcc) {
  Arguments warnings = file_.build.warningFlags;
  // nvcc cannot be asked, and has these on by default.
  if (file_.build.compiler == Compiler::Nvcc)
    warnings.insert(warnings.begin(), {"-Wunused-variable", "-Wunused-but-set-variable"});
  // The code that is for GCC alone has its pragmas and attributes.
  if (!job.identity.empty())
    warnings.insert(warnings.end(), {"-Wno-unknown-pragmas", "-Wno-unknown-attributes"});
  if (llvm::any_of(edited.edits(),
                   [&](const Edit &edit) { return edit.file != request_.command.file; }))
    job.preambles = nullptr;
  Inspection after = inspect(job, warnings, edited);
  job.buffers = &request_.buffers;
  Inspection before = inspect(job, warnings, edited);

  const auto ask = [&](const Buffers &buffers) {
    const auto answer = llvm::expectedToOptional(file_.askGcc(file_.build, buffers));
    return answer ? std::optional(answer->complaints) : std::nullopt;
  };
  if (file_.build.compiler == Compiler::Gcc && !gccComplaints_)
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
  if (isCancelled() || Clock::now() + 2 * duration_ > file_.deadline) {
    file_.repeatable = false;
    return {OutOfTime};
  }
  LintPass pass(file_, edited.buffers(), &focus);
  if (run(pass))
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
          },
          std::move(pass.candidates)};
}

} // namespace lanelint
