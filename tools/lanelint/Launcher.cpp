#include "tools/lanelint/Launcher.h"

#include "core/Paths.h"
#include "core/Text.h"
#include "tools/lanelint/inputs/CompiledSources.h"
#include "tools/lanelint/output/Annotations.h"
#include "tools/lanelint/output/Output.h"
#include "tools/lanelint/output/TextOutput.h"
#include "tools/lanelint/run/Filter.h"
#include "tools/lanelint/run/Run.h"

#include <llvm/Support/Program.h>

#include <csignal>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace lanelint {
namespace {

constexpr int kCannotRun = 126;
constexpr int kNotFound = 127;

void complain(const Options &options, llvm::StringRef reason) {
  llvm::errs() << withoutCommands(
      text("lanelint: did not analyze {0}: {1}\n", nameSome(options.paths), reason));
}

/// Standard output is the compiler's, and a clean file gets silence.
void lint(Options options, const std::string &program) {
  const std::string here = canonicalPath(".");
  // The build is about to run this compiler anyway.
  if (const auto build = expectedToOptional(interpret({here, "", *options.flags}))) {
    const auto found = llvm::sys::findProgramByName(build->program);
    options.allowedCompilers.push_back(canonicalPath(found ? *found : build->program));
  }
  auto plan = makePlan(options);
  auto filter = Filter::from(options);
  if (!plan || !filter) {
    complain(options, toString(joinErrors(plan.takeError(), filter.takeError())));
    return;
  }
  // The build decides how much runs at once.
  options.jobs = std::max(options.jobs, 1U);
  Pool pool(program, options);
  Report report = carryOut(*plan, pool);
  filter->apply(report, &pool);
  rank(report, options);
  if (report.findings.empty() && llvm::all_of(report.files, [](const FileRecord &file) {
        return file.status == FileStatus::Analyzed;
      }))
    return;
  report.renameFiles([&](llvm::StringRef file) { return relativeTo(file, here); });
  printWithoutCommands(llvm::errs(), [&](llvm::raw_ostream &out) {
    printFindings(out, report);
    printSummary(out, report);
  });
}

/// In a process of its own, so that the compiler runs whatever becomes of it.
void lintApart(const Options &options, const std::string &program) {
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    lint(options, program);
    _exit(0);
  }
  if (child < 0) {
    complain(options, std::generic_category().message(errno));
    return;
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0)
    complain(options, "lanelint crashed");
}

} // namespace

int launch(const Options &options, const std::string &program) {
  Arguments command = *options.flags;
  Options linting = options;
  linting.paths = compiledSources(command);
  if (!linting.paths.empty())
    lintApart(linting, program);

  std::vector<char *> words;
  for (std::string &word : command)
    words.push_back(word.data());
  words.push_back(nullptr);
  execvp(words.front(), words.data());
  const int problem = errno;
  llvm::errs() << text("lanelint: error: cannot run '{0}': {1}\n", command.front(),
                       std::generic_category().message(problem));
  return problem == ENOENT ? kNotFound : kCannotRun;
}

} // namespace lanelint
