// The same files get the same rules, lines and edits from every host.
#include "core/Lines.h"
#include "tests/support/HostSupport.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <yaml-cpp/yaml.h>

namespace lanelint {
namespace {

using llvm::StringRef;

/// By "line check": the text that each of its fixes leads to.
using Verdicts = std::map<std::string, std::vector<std::string>>;

/// Undoes raw_ostream::write_escaped.
std::string unescaped(StringRef escaped) {
  std::string plain;
  for (; !escaped.empty(); escaped = escaped.drop_front()) {
    if (!escaped.consume_front("\\")) {
      plain += escaped.front();
    } else if (llvm::isDigit(escaped.front())) {
      plain += static_cast<char>(std::stoi(escaped.take_front(3).str(), nullptr, 8));
      escaped = escaped.drop_front(2);
    } else {
      const size_t named = StringRef("nt").find(escaped.front());
      plain += named != StringRef::npos ? "\n\t"[named] : escaped.front();
    }
  }
  return plain;
}

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest gives a fixture a parameter this way.
class HostParity : public Sandbox, public testing::WithParamInterface<std::string> {
protected:
  HostParity() { write(name_, contents_); }

  static std::string flags() { return "-O3 --target=x86_64-linux-gnu -march=x86-64-v3"; }
  [[nodiscard]] std::string clangFlags() const {
    if (isHip())
      return "-O3 " + hipStandInFlags();
    if (name_.ends_with(".cl"))
      return "--target=spir64";
    return isCuda() ? "-O3 " + standInFlags() : flags();
  }
  [[nodiscard]] std::string buildCommand() const {
    if (isHip())
      return "hipcc -O3 --offload-arch=gfx942 --rocm-path=none";
    return isCuda() ? "nvcc -O3 -arch=sm_90 -ccbin clang++" : "clang " + flags();
  }
  [[nodiscard]] bool isHip() const { return name_.ends_with(".hip"); }
  [[nodiscard]] bool isCuda() const { return name_.ends_with(".cu"); }

  [[nodiscard]] std::string edited(std::vector<Edit> edits) const {
    llvm::sort(edits);
    return applyEdits(contents_, path(name_), edits);
  }

  [[nodiscard]] Verdicts fromCommandLine() const {
    Verdicts verdicts;
    Report report = shell("lanelint --cuda-path=none --format=json " + name_).report();
    for (Finding &finding : report.findings) {
      auto &texts = verdicts[text("{0} lanelint-{1}", finding.where.line, finding.rule)];
      for (Fix &fix : finding.fixes) {
        for (Edit &edit : fix.edits)
          edit.file = path(llvm::sys::path::filename(edit.file));
        if (!fix.edits.empty())
          texts.push_back(edited(fix.edits));
      }
    }
    return verdicts;
  }

  [[nodiscard]] Verdicts fromTidy() const {
    const Outcome outcome = shell(
        text("{0} -checks='-*,lanelint-*' --export-fixes=fixes.yaml {1} -- {2} {3}", tidyCommand(),
             name_, clangFlags(), isCuda() || isHip() ? "--cuda-device-only" : ""));
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    Verdicts verdicts;
    for (const YAML::Node &diagnostic : YAML::Load(readFile(path("fixes.yaml")))["Diagnostics"]) {
      std::vector<YAML::Node> messages{diagnostic["DiagnosticMessage"]};
      auto &texts =
          verdicts[text("{0} {1}", lines_.lineOf(messages[0]["FileOffset"].as<unsigned>()),
                        diagnostic["DiagnosticName"].as<std::string>())];
      for (const YAML::Node &note : diagnostic["Notes"])
        messages.push_back(note);
      for (const YAML::Node &message : messages) {
        std::vector<Edit> edits;
        for (const YAML::Node &edit : message["Replacements"])
          edits.push_back({path(name_), edit["Offset"].as<unsigned>(),
                           edit["Length"].as<unsigned>(),
                           edit["ReplacementText"].as<std::string>()});
        if (!edits.empty())
          texts.push_back(edited(edits));
      }
    }
    return verdicts;
  }

  [[nodiscard]] Verdicts fromPlugin() const {
    const Outcome outcome = shell(text("{0} -fsyntax-only -fdiagnostics-parseable-fixits {1} {2}",
                                       pluginCommand(), clangFlags(), name_));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    const llvm::Regex warning(R"(^[^:]+:([0-9]+):[0-9]+: warning: .*\[(.*)\]$)");
    const llvm::Regex fixIt(R"re(^fix-it:".*":\{([0-9]+):([0-9]+)-([0-9]+):([0-9]+)\}:"(.*)"$)re");
    Verdicts verdicts;
    std::string current;
    std::vector<Edit> edits;
    for (const StringRef line : llvm::split(outcome.err, '\n')) {
      llvm::SmallVector<StringRef> parts;
      const auto offset = [&](size_t at) {
        return lines_.startOf(std::stoul(parts[at].str())) + std::stoul(parts[at + 1].str()) - 1;
      };
      if (fixIt.match(line, &parts)) {
        edits.push_back({path(name_), static_cast<unsigned>(offset(1)),
                         static_cast<unsigned>(offset(3) - offset(1)), unescaped(parts[5])});
        continue;
      }
      if (!edits.empty())
        verdicts[current].push_back(edited(std::exchange(edits, {})));
      if (warning.match(line, &parts)) {
        current = text("{0} {1}", parts[1], parts[2]);
        EXPECT_TRUE(verdicts.try_emplace(current).second) << "twice: " << current;
      }
    }
    return verdicts;
  }

  [[nodiscard]] Verdicts fromClangd(const std::vector<std::string> &expected) const {
    Editor editor;
    editor.type(path(name_), contents_);
    editor.settle(path(name_), expected);
    Verdicts verdicts;
    for (const llvm::json::Value &value : llvm::json::Array(editor.diagnostics(path(name_)))) {
      const llvm::json::Object &diagnostic = *value.getAsObject();
      auto &texts = verdicts[text(
          "{0} {1}", *diagnostic.getObject("range")->getObject("start")->getInteger("line") + 1,
          diagnostic.getString("code").value_or(""))];
      llvm::append_range(texts, llvm::make_second_range(editor.quickFixes(path(name_), value)));
    }
    return verdicts;
  }

  const std::string name_ = llvm::sys::path::filename(GetParam()).str();
  const std::string contents_ = readFile(sourcePath(GetParam()));
  const Lines lines_{contents_};
};

TEST_P(HostParity, SameRulesLinesAndEdits) {
  write("compile_commands.json", databaseOf(path(""), {{name_, buildCommand()}}));
  std::vector<std::string> expected;
  for (unsigned line = 1; line <= lines_.count(); ++line)
    if (const StringRef rule = lines_[line].split("// expect: ").second.trim(); !rule.empty())
      expected.push_back(text("{0} lanelint-{1}", line, rule));

  const Verdicts verdicts = fromCommandLine();
  ASSERT_THAT(llvm::to_vector_of<std::string>(llvm::make_first_range(verdicts)),
              testing::UnorderedElementsAreArray(expected));
  for (const auto &[finding, texts] : verdicts)
    if (finding.ends_with("simd-reduction") || finding.ends_with("simt-bank-conflict"))
      EXPECT_FALSE(texts.empty()) << finding;
  EXPECT_EQ(fromTidy(), verdicts);
  EXPECT_EQ(fromPlugin(), verdicts);
  EXPECT_EQ(fromClangd(expected), verdicts);
}

INSTANTIATE_TEST_SUITE_P(Fixtures, HostParity,
                         testing::ValuesIn(sourceFiles("tests/fixtures/hosts",
                                                       {".c", ".cpp", ".cu", ".hip", ".cl"})),
                         testName);

} // namespace
} // namespace lanelint
