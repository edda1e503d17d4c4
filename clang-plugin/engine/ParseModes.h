// The ways to parse a file whose command leaves the language, the standard or the headers open.
// They are tried in turn, and each failure may suggest more.
#pragma once

#include "clang-plugin/client/Protocol.h"
#include "clang-plugin/compile/Frontend.h"

#include "clang-plugin/engine/MissingHeaders.h"
#include <deque>

namespace lanelint {

struct ParseMode {
  Language language = Language::Cxx;
  /// The vendor's headers; empty for a stand-in.
  std::string toolkit;
  Arguments flags;
  /// The user's code sees Clang's macros, and not those of the build's compiler.
  bool asClang = false;
  HeaderRemedies headers;
};

class ParseModes {
public:
  ParseModes(const Request &request, const Build &build);

  /// Empty once none is left that is worth a try.
  std::optional<ParseMode> next();
  /// Says why the last one failed, which may suggest others. `hadOwnMacros` says that the user's
  /// code saw those of another compiler than Clang.
  void fail(const CompileFailure &failure, bool hadOwnMacros);
  /// The errors of the likeliest mode, with the likely remedy.
  [[nodiscard]] std::string reason() const;

private:
  void add(Language language, Arguments flags = {});

  const Request &request_;
  const Build &build_;
  const std::string source_;
  std::deque<ParseMode> waiting_;
  ParseMode last_;
  /// The mode whose errors are shown.
  std::optional<ParseMode> likeliest_;
  CompileFailure failure_;
};

} // namespace lanelint
