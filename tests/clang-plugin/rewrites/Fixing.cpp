#include "tests/clang-plugin/rewrites/Fixing.h"

namespace lanelint {

using llvm::StringRef;

std::vector<std::string> fixesOf(StringRef name, StringRef contents, const Arguments &flags) {
  std::vector<std::string> fixes;
  const Report report = analyzeText(name, contents, flags, anyGain());
  EXPECT_FALSE(report.findings.empty()) << "nothing to fix in " << contents.str();
  for (const Finding &finding : report.findings)
    for (const Fix &fix : finding.fixes)
      fixes.push_back(text("{0}: {1}", safetyName(fix.safety), fix.summary()));
  return fixes;
}

std::string withFixes(StringRef name, StringRef contents, const Arguments &flags) {
  const Report report = analyzeText(name, contents, flags, anyGain());
  std::vector<Edit> edits;
  for (const Finding &finding : report.findings)
    if (!finding.fixes.empty())
      EXPECT_TRUE(mergeEdits(edits, finding.fixes.front().edits));
  return applyEdits(contents, report.files.front().path, edits);
}

std::string manualCode(StringRef name, StringRef contents, const Arguments &flags) {
  for (const Finding &finding : analyzeText(name, contents, flags, anyGain()).findings)
    for (const Fix &fix : finding.fixes)
      if (fix.safety == Safety::Manual) {
        EXPECT_THAT(fix.edits, testing::IsEmpty());
        EXPECT_NE(fix.result, "") << "it was not recompiled";
        return fix.code;
      }
  return "";
}

} // namespace lanelint
