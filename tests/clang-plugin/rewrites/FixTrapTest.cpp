// Programs that tempt a rewrite into a wrong fix. Each is fixed, built and run, and must print what
// it printed before. Lines at its top say how:
//   // flags: COMMAND     the build that lanelint is told of
//   // rebuild: COMMAND   the build that is run, if that is another; "emulate" runs CUDA on the CPU
//   // lint: ARGUMENTS    more for lanelint
//   // mended: OUTPUT     what it must print instead, since the fix mends a wrong result
// Files whose names differ only after the first dot belong together.
#include "tests/support/Support.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

namespace lanelint {
namespace {

using llvm::StringRef;
namespace paths = llvm::sys::path;

constexpr StringRef kFolder = "tests/fixtures/cases/fix-traps";

std::string labelOf(StringRef source, StringRef key) {
  return source.split(text("// {0}:", key)).second.split('\n').first.trim().str();
}

std::string withEmulatedLaunches(std::string source) {
  const llvm::Regex launch("<<<([^;]*)>>>");
  while (launch.match(source))
    source = launch.sub(" * Launch(\\1)", source);
  return source;
}

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest gives a fixture a parameter this way.
class FixTrap : public Sandbox, public testing::WithParamInterface<std::string> {
protected:
  /// Builds the files as they are now, and returns what the program prints.
  std::string run(StringRef command, StringRef extension) {
    std::string compiler = command.str();
    std::string sources;
    const bool emulates = command.consume_front("emulate");
    if (emulates)
      compiler = text("clang++-22 -std=c++17 -w -x c++ -include '{0}' {1}",
                      sourcePath("tests/fixtures/emulation/cuda_on_cpu.h"), command);
    for (const std::string &name : files_) {
      const std::string contents = readFile(path(name));
      write("built/" + name, emulates ? withEmulatedLaunches(contents) : contents);
      sources += name.ends_with(extension) ? " " + name : "";
    }
    const Outcome outcome = shell(
        text("cd built && {0} {1} -lm -o program && timeout 20 ./program", compiler, sources));
    EXPECT_EQ(outcome.status, 0) << outcome.err << readFile(path(paths::filename(GetParam())));
    return StringRef(outcome.out).trim().str();
  }

  std::vector<std::string> files_;
};

TEST_P(FixTrap, KeepsItsOutput) {
#ifndef __x86_64__
  GTEST_SKIP() << "the commands are for x86";
#endif
  for (const std::string &file : sourceFiles(kFolder, {".c", ".cpp", ".cu", ".h"}))
    if (paths::filename(file).split('.').first == paths::stem(GetParam()))
      write(files_.emplace_back(paths::filename(file)), readFile(sourcePath(file)));
  const std::string source = readFile(sourcePath(GetParam()));
  const std::string flags = labelOf(source, "flags");
  const std::string rebuild = labelOf(source, "rebuild");
  const std::string command = rebuild.empty() ? flags : rebuild;
  const std::string mended = labelOf(source, "mended");
  const std::string expected = mended.empty() ? run(command, paths::extension(GetParam())) : mended;

  const Outcome outcome =
      shell(text("lanelint --no-cache --cuda-path none --notes --fix {0} {1} -- {2}",
                 paths::filename(GetParam()), labelOf(source, "lint"), flags));
  ASSERT_LE(outcome.status, 1) << outcome.err;
  EXPECT_EQ(run(command, paths::extension(GetParam())), expected)
      << readFile(path(paths::filename(GetParam())));
}

std::vector<std::string> traps() {
  std::vector<std::string> files = sourceFiles(kFolder, {".c", ".cpp", ".cu"});
  llvm::erase_if(files, [](StringRef file) { return paths::stem(file).contains('.'); });
  return files;
}

INSTANTIATE_TEST_SUITE_P(, FixTrap, testing::ValuesIn(traps()), testName);

} // namespace
} // namespace lanelint
