#include "tools/lanelint/Options.h"

#include "clang-plugin/compile/flags/GpuFlags.h"
#include "core/Catalogue.h"
#include "core/Paths.h"
#include "core/Target.h"
#include "core/Text.h"
#include "passes/source/Heat.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/Triple.h>

namespace lanelint {

using llvm::Error;
using llvm::StringRef;

namespace {

struct Flag {
  StringRef name;
  /// What its value is called in the help; empty if it takes none.
  StringRef value;
  StringRef help;
  Error (*set)(Options &, StringRef);
};

template <typename Field, typename Value> Error assign(Field &field, Value value) {
  field = std::move(value);
  return Error::success();
}

Error setCount(unsigned &count, StringRef flag, StringRef value) {
  if (value.getAsInteger(10, count) || count == 0)
    return failure("{0} needs a whole number, 1 or more, not '{1}'", flag, value);
  return Error::success();
}

Error addGlobs(std::vector<std::string> &globs, StringRef value) {
  for (const StringRef glob : llvm::split(value, ','))
    globs.push_back(glob.trim().str());
  return Settings().ignore(globs);
}

/// The words that a value may be, by what the help calls it.
std::vector<std::string> choicesOf(StringRef value) {
  if (value == "FORMAT")
    return {"text", "json", "markdown", "sarif", "github", "html"};
  if (value == "WHEN")
    return {"auto", "always", "never"};
  if (value == "ORDER")
    return {"place", "waste"};
  if (value == "SHELL")
    return {"bash", "zsh", "fish"};
  std::vector<std::string> names;
  if (value == "GLOBS")
    llvm::append_range(names, llvm::map_range(allRuleIds(), std::mem_fn(&RuleId::name)));
  if (value == "GPU,...")
    for (const Target &target : allTargets()) {
      names.push_back(target.name);
      llvm::append_range(names, target.aliases);
    }
  return names;
}

Error checkChoice(StringRef kind, StringRef word, StringRef value) {
  const std::vector<std::string> names = choicesOf(value);
  return llvm::is_contained(names, word) ? Error::success() : unknownName(kind, word, names);
}

Error setFormat(Options &options, StringRef value) {
  const std::vector<std::string> names = choicesOf("FORMAT");
  const auto found = llvm::find(names, value);
  if (found == names.end())
    return unknownName("format", value, names);
  return assign(options.format, static_cast<Options::Format>(found - names.begin()));
}

Error setWhen(std::optional<bool> &when, StringRef kind, StringRef value) {
  if (Error error = checkChoice(kind, value, "WHEN"))
    return error;
  return assign(when, value == "auto" ? std::nullopt : std::optional(value == "always"));
}

Error setRocmPath(Options &options, StringRef value) {
  if (value != kNoToolkit && !isRocm(value))
    return failure("'{0}' is not ROCm: it lacks include/hip/hip_runtime.h", value);
  return assign(options.rocmPath, value == kNoToolkit ? value.str() : canonicalPath(value));
}

Error setTarget(Options &options, StringRef value) {
  if (llvm::Triple(llvm::Triple::normalize(value)).getArch() == llvm::Triple::UnknownArch)
    return failure(
        "'{0}' is not a target; write one such as aarch64-linux-gnu, or name a GPU with --gpu",
        value);
  // A processor alone means Linux.
  return assign(options.target, value.contains('-')
                                    ? value.str()
                                    : text("{0}-linux-gnu", value == "arm64" ? "aarch64" : value));
}

Error setCudaPath(Options &options, StringRef value) {
  if (value != kNoToolkit && toolkitIn(value).empty())
    return failure("'{0}' is not a CUDA toolkit: it lacks include/cuda_runtime.h or bin/", value);
  return assign(options.cudaPath, value == kNoToolkit ? value.str() : canonicalPath(value));
}

Error setShard(Options &options, StringRef value) {
  Shard shard;
  const auto [index, count] = value.split('/');
  if (index.getAsInteger(10, shard.index) || count.getAsInteger(10, shard.count) ||
      shard.index == 0 || shard.index > shard.count)
    return failure("--shard needs K/N with K from 1 to N, as in 2/4, not '{0}'", value);
  return assign(options.shard, shard);
}

Error setSort(Options &options, StringRef value) {
  options.ranked = value == "waste";
  return checkChoice("order", value, "ORDER");
}

constexpr CommandHelp kCommands[] = {
    {Options::Command::Report, "report", "...", "the findings, and every loop, kernel and access"},
    {Options::Command::Rules, "rules", "", "the list of rules"},
    {Options::Command::Explain, "explain", "RULE", "what a rule finds, with examples"},
    {Options::Command::Merge, "merge", "FILE...", "join the JSON reports of shards"},
    {Options::Command::Launch, "launch", "[OPTIONS] COMPILER ARGUMENTS...",
     "lint, then run the compiler"},
    {Options::Command::ClangDb, "clang-db", "-p BUILD -o FOLDER", "copy a database for clang-tidy"},
};

constexpr Flag kFlags[] = {
    {"-p", "BUILD", "compile_commands.json, or the folder that holds it",
     [](Options &o, StringRef v) { return assign(o.database, v.str()); }},
    {"--format", "FORMAT", "text, json, sarif, github or html", setFormat},
    {"-o", "FILE", "write there and not to standard output",
     [](Options &o, StringRef v) { return assign(o.output, v.str()); }},
    {"--select", "GLOBS", "run only these rules, as in 'simt-*,simd-call'",
     [](Options &o, StringRef v) { return addGlobs(o.select, v); }},
    {"--ignore", "GLOBS", "do not run these rules",
     [](Options &o, StringRef v) { return addGlobs(o.ignore, v); }},
    {"--notes", "", "show notes too", [](Options &o, StringRef) { return assign(o.notes, true); }},
    {"--fix", "", "apply the safe fixes",
     [](Options &o, StringRef) { return assign(o.fix, true); }},
    {"--unsafe-fixes", "", "apply the unsafe fixes too",
     [](Options &o, StringRef) {
       o.fix = true;
       return assign(o.unsafeFixes, true);
     }},
    {"--diff", "", "print what --fix would change, and change nothing",
     [](Options &o, StringRef) { return assign(o.diff, true); }},
    {"--no-fixes", "", "look for no fixes, which is faster",
     [](Options &o, StringRef) { return assign(o.noFixes, true); }},
    {"--baseline", "FILE", "hide the findings that it holds",
     [](Options &o, StringRef v) { return assign(o.baseline, v.str()); }},
    {"--write-baseline", "FILE", "accept the findings, by putting them there",
     [](Options &o, StringRef v) { return assign(o.baselineToWrite, v.str()); }},
    {"--changed-since", "REV", "show only the findings on lines changed since a git revision",
     [](Options &o, StringRef v) { return assign(o.changedSince, v.str()); }},
    {"--sort", "ORDER", "place, or waste for the costliest first", setSort},
    {"--profile", "FILE",
     "rank by a file of 'perf record', Clang's counts or Nsight's times (.csv)",
     [](Options &o, StringRef v) {
       o.profile = canonicalPath(v);
       o.kernelTimes.reset();
       o.hotspots.reset();
       if (isPerfData(o.profile))
         return readPerfData(v.str()).moveInto(o.hotspots);
       return v.ends_with_insensitive(".csv") ? KernelTimes::load(v.str()).moveInto(o.kernelTimes)
                                              : profileFlag(v).takeError();
     }},
    {"--min-gain", "FACTOR", "the predicted gain from which a finding is a warning (1.15)",
     [](Options &o, StringRef v) { return parseMinGain(v).moveInto(o.minGain); }},
    {"--shard", "K/N", "analyze the Kth of N parts of the files", setShard},
    {"--gpu", "GPU,...", "the GPUs to judge for, such as sm_90,gfx942",
     [](Options &o, StringRef v) {
       o.gpu = v;
       return checkGpus(v);
     }},
    {"--block", "X[,Y[,Z]]", "the block shape, where no launch tells it",
     [](Options &o, StringRef v) { return parseBlock(v).moveInto(o.block); }},
    {"--cuda-path", "DIR", "the CUDA toolkit, or 'none' for the built-in stand-in", setCudaPath},
    {"--rocm-path", "DIR", "ROCm, or 'none' for the built-in stand-in", setRocmPath},
    {"--target", "TRIPLE", "judge loops for another CPU, such as aarch64-linux-gnu", setTarget},
    {"--registers", "WHEN", "ask ptxas: auto (for 'report'), always or never",
     [](Options &o, StringRef v) { return setWhen(o.registers, "mode of --registers", v); }},
    {"--allow-compiler", "PATH", "a GCC outside the PATH that may be run",
     [](Options &o, StringRef v) {
       o.allowedCompilers.push_back(canonicalPath(v));
       return llvm::sys::fs::can_execute(v) ? Error::success()
                                            : failure("'{0}' is not a program", v);
     }},
    {"-j", "N", "how many files to analyze at once (one on each core)",
     [](Options &o, StringRef v) { return setCount(o.jobs, "-j", v); }},
    {"--timeout", "SECONDS", "the time limit for one file (300)",
     [](Options &o, StringRef v) { return setCount(o.timeoutSeconds, "--timeout", v); }},
    {"--memory", "MB", "the memory limit for one file (8192)",
     [](Options &o, StringRef v) { return setCount(o.megabytes, "--memory", v); }},
    {"--color", "WHEN", "auto, always or never",
     [](Options &o, StringRef v) { return setWhen(o.color, "colour mode", v); }},
    {"--no-cache", "", "analyze every file afresh, and store nothing",
     [](Options &o, StringRef) { return assign(o.noCache, true); }},
    {"--cache-dir", "DIR", "where results are kept (~/.cache/lanelint)",
     [](Options &o, StringRef v) { return assign(o.cacheFolder, v.str()); }},
    {"--completions", "SHELL", "print the completions for bash, zsh or fish",
     [](Options &o, StringRef v) {
       o.command = Options::Command::Completions;
       o.shell = v;
       return checkChoice("shell", v, "SHELL");
     }},
    {"--man", "", "print the man page",
     [](Options &o, StringRef) { return assign(o.command, Options::Command::Man); }},
    {"--help", "", "show the commands and options",
     [](Options &o, StringRef) { return assign(o.command, Options::Command::Help); }},
    {"--version", "", "show the version",
     [](Options &o, StringRef) { return assign(o.command, Options::Command::Version); }},
};

/// Reads one option off the front of the arguments.
Error takeOption(llvm::ArrayRef<std::string> &arguments, Options &options) {
  const StringRef word = arguments.front() == "-h" ? "--help" : StringRef(arguments.front());
  arguments = arguments.drop_front();
  const bool isLong = word.starts_with("--");
  const StringRef name = isLong ? word.split('=').first : word.take_front(2);
  StringRef value = word.drop_front(name.size());
  const bool joined = value.consume_front("=") || !value.empty();
  const Flag *flag = llvm::find_if(kFlags, [&](const Flag &f) { return f.name == name; });
  if (!isLong && (flag == std::end(kFlags) || word == "-pthread" || word == "-pedantic"))
    return failure("unknown option '{0}'; flags for the compiler go after '--'", word);
  if (flag == std::end(kFlags))
    return unknownName("option", name,
                       llvm::map_to_vector(kFlags, [](const Flag &f) { return f.name.str(); }));
  if (flag->value.empty() && joined)
    return failure("{0} takes no value", name);
  if (!flag->value.empty() && !joined && !arguments.empty() && arguments.front() != "--")
    value = arguments.consume_front();
  if (!flag->value.empty() && value.empty())
    return failure("{0} needs a value: {0} {1}", name, flag->value);
  return flag->set(options, value);
}

Error checkLaunch(const Options &options) {
  if (!options.flags || options.flags->empty())
    return failure("'launch' needs a compiler: lanelint launch [OPTIONS] COMPILER ARGUMENTS...");
  if (!options.database.empty() || !options.output.empty() ||
      options.format != Options::Format::Text)
    return failure("'launch' takes no -p, -o or --format; the compiler's own flags go after it");
  if (options.shard || !options.baselineToWrite.empty())
    return failure("'launch' sees one command, so it takes no --shard or --write-baseline");
  return Error::success();
}

Error checkClangDb(const Options &options) {
  if (options.database.empty() || options.output.empty() || options.output == "-" ||
      !options.paths.empty())
    return failure(
        "'clang-db' takes a database and a folder: lanelint clang-db -p BUILD -o FOLDER");
  return Error::success();
}

Error checkMerge(const Options &options) {
  if (options.paths.empty())
    return failure("'merge' needs the reports that --format=json wrote");
  if (options.flags || !options.database.empty() || options.shard ||
      (!options.profile.empty() && !options.kernelTimes) || !options.select.empty() ||
      !options.ignore.empty())
    return failure("'merge' analyzes nothing; -p, --shard, --profile, --select, --ignore and "
                   "compiler flags are for the runs that write its reports");
  return Error::success();
}

Error checkCombination(const Options &options) {
  using enum Options::Command;
  const bool aboutRules = options.command == Rules || options.command == Explain;
  if ((options.fix || options.diff) &&
      (options.noFixes ||
       (options.command != Lint && options.command != Report && options.command != Help)))
    return failure("--fix and --diff go with neither --no-fixes nor a command other than 'report'");
  if (llvm::is_contained(options.paths, "-") &&
      (options.fix || options.diff || !options.changedSince.empty()))
    return failure("standard input goes with none of --fix, --diff and --changed-since");
  if (options.command == Launch)
    return checkLaunch(options);
  if (options.command == ClangDb)
    return checkClangDb(options);
  if (!options.baselineToWrite.empty() &&
      (!options.baseline.empty() || !options.changedSince.empty() || options.diff))
    return failure("--write-baseline takes all findings, and goes with none of --baseline, "
                   "--changed-since and --diff");
  if (options.command == Merge)
    if (Error error = checkMerge(options))
      return error;
  if (aboutRules && options.format > Options::Format::Markdown)
    return failure("'rules' and 'explain' print text, json or markdown");
  if (options.diff && options.format != Options::Format::Text)
    return failure("--diff prints a patch, and takes no --format");
  if (options.command == Explain && options.paths.size() != 1)
    return failure("'explain' takes one rule; 'lanelint rules' lists them");
  if (options.command == Rules && !options.paths.empty())
    return failure("'rules' takes no arguments; did you mean 'explain {0}'?",
                   options.paths.front());
  if (options.paths.empty() && options.database.empty() && options.flags &&
      llvm::any_of(*options.flags, sourceLanguage))
    return failure("the files to analyze go before '--'");
  if (!aboutRules && options.format == Options::Format::Markdown)
    return failure("the markdown format is for 'rules' and 'explain' only");
  return Error::success();
}

} // namespace

void Options::applyTo(CompileCommand &compile) const {
  if (rocmPath.empty() && target.empty())
    return;
  Arguments &words = compile.arguments;
  const auto build = llvm::expectedToOptional(interpret(compile));
  if (!build || build->compiler == Compiler::Nvcc || words.empty())
    return;
  if (!rocmPath.empty())
    words.push_back("--rocm-path=" + rocmPath);
  if (target.empty() || dialectOf(build->language.value_or(Language::Cxx)))
    return;
  // The build's flags for its own processor mean nothing to another.
  if (build->target != target)
    llvm::erase_if(words, [&](StringRef word) {
      return word.starts_with("-m") && !(flags && llvm::is_contained(*flags, word));
    });
  words.push_back("--target=" + target);
}

Error Options::applyTo(Settings &settings) const {
  settings.notes |= notes;
  settings.minGain = minGain.value_or(settings.minGain);
  settings.fixes = (settings.fixes || fix || diff) && !noFixes;
  if (!gpu.empty())
    settings.gpu = gpu;
  if (block)
    settings.block = block;
  if (timeoutSeconds != 0)
    settings.timeoutSeconds = timeoutSeconds;
  if (megabytes != 0)
    settings.megabytes = megabytes;
  if (!select.empty())
    if (Error error = settings.select(select))
      return error;
  settings.registers = registers.value_or(settings.registers || command == Command::Report);
  return settings.ignore(ignore);
}

llvm::Expected<Options> parseOptions(llvm::ArrayRef<std::string> arguments) {
  using enum Options::Command;
  Options options;
  while (!arguments.empty()) {
    const std::string &word = arguments.front();
    if (word == "--") {
      options.flags = arguments.drop_front().vec();
      break;
    }
    if (word.starts_with('-') && word != "-") {
      if (Error error = takeOption(arguments, options))
        return error;
      continue;
    }
    if (options.command == Launch) {
      options.flags = arguments.vec();
      break;
    }
    const CommandHelp *named =
        llvm::find_if(kCommands, [&](const CommandHelp &each) { return each.name == word; });
    if (options.command == Lint && options.paths.empty() && named != std::end(kCommands))
      options.command = named->command;
    else
      options.paths.push_back(word);
    arguments = arguments.drop_front();
  }
  if (Error error = checkCombination(options))
    return error;
  return options;
}

llvm::ArrayRef<CommandHelp> commandHelp() { return kCommands; }

std::vector<OptionHelp> optionHelp() {
  std::vector<OptionHelp> options;
  for (const Flag &flag : kFlags) {
    OptionHelp::Takes takes = OptionHelp::Takes::Word;
    if (llvm::is_contained({"FILE", "PATH", "BUILD", "DIR"}, flag.value))
      takes = flag.value == "DIR" ? OptionHelp::Takes::Folder : OptionHelp::Takes::File;
    options.push_back({flag.name, flag.value, flag.help, takes, choicesOf(flag.value)});
  }
  return options;
}

} // namespace lanelint
