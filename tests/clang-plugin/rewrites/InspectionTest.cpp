// The verifier's own check, on edits that no rewrite would propose.
#include "clang-plugin/rewrites/Inspection.h"
#include "tests/support/Support.h"

namespace lanelint {
namespace {

using llvm::StringRef;
using testing::ElementsAre;
using testing::IsEmpty;

/// The lines at which the check objects to putting `with` for the first `old`.
std::vector<unsigned> objections(StringRef source, StringRef old, StringRef with,
                                 const Arguments &warnings = {}) {
  const std::string file = "/unsaved/f.cpp";
  const Buffers original{{file, source.str()}};
  const EditedText edited(original, {{file, static_cast<unsigned>(source.find(old)),
                                      static_cast<unsigned>(old.size()), with.str()}});
  Inputs inputs;
  FrontendJob job{.directory = "/", .file = file, .buffers = &original, .inputs = &inputs};
  const Inspection before = inspect(job, warnings, edited);
  job.buffers = &edited.buffers();
  std::vector<unsigned> lines;
  for (const Location &where : regressions(before, inspect(job, warnings, edited), edited))
    lines.push_back(where.line);
  return lines;
}

TEST(Inspection, SeesANewDeclarationCaptureAnUntouchedName) {
  const StringRef source = "int k;\nint f(int n) {\n  n++;\n  return n + k;\n}\n";
  EXPECT_THAT(objections(source, "n++;", "int k = n++;"), ElementsAre(4));
  EXPECT_THAT(objections(source, "n++;", "int fresh = n++;"), IsEmpty());
}

TEST(Inspection, SeesMovedTextLoseItsMeaning) {
  const StringRef outer = "for (int c = 0; c < k; c++)";
  const StringRef inner = "for (int k = 0; k < 8; k++)";
  const std::string nest = text("{0} {1}", outer, inner);
  const std::string source =
      text("struct S {{\n  int k, sum;\n  void f() {{ {0} sum += c; }\n};\n", nest);
  EXPECT_THAT(objections(source, nest, text("{0} {1}", inner, outer)), ElementsAre(3));
  EXPECT_THAT(objections(source, nest, text("if (k > 0) {0}", nest)), IsEmpty());
}

TEST(Inspection, SeesAnotherOverloadChosen) {
  const StringRef source = "int g(int), g(unsigned);\nint f(int n) {\n  return g(n + 1);\n}\n";
  EXPECT_THAT(objections(source, "1", "1u"), ElementsAre(3));
  EXPECT_THAT(objections(source, "1", "2"), IsEmpty());
}

TEST(Inspection, SeesOnlyTheNewWarningsThatTheBuildAsksFor) {
  const StringRef source = "int f(int n) {\n  int idle;\n  int m = n;\n  return m;\n}\n";
  EXPECT_THAT(objections(source, "return m;", "return n;", {"-Wall"}), ElementsAre(3));
  EXPECT_THAT(objections(source, "return m;", "return n;"), IsEmpty());
  EXPECT_THAT(objections(source, "return m;", "return m + 1;", {"-Wall"}), IsEmpty());
}

TEST(Inspection, TellsWarningsWithTheSameWordsApart) {
  const StringRef source = "int f(int n) {\n  int m;\n  return n;\n}\n"
                           "int g(int n) {\n  int m = n;\n  return m;\n}\n";
  EXPECT_THAT(objections(source, "return m;", "return n;", {"-Wall"}), ElementsAre(6));
  EXPECT_THAT(objections(source, "int m;", "{ int m; } { int m; }", {"-Wall"}), IsEmpty());
}

} // namespace
} // namespace lanelint
