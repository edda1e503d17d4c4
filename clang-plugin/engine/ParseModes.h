// The ways in which a file may be meant where its command leaves that open, in the order of trial.
#pragma once

#include "clang-plugin/client/Protocol.h"

#include <deque>

namespace lanelint {

struct Reading {
  Language language = Language::Cxx;
  /// The vendor's headers; empty for a stand-in.
  std::string toolkit;
  Arguments flags;
  /// The user's code sees Clang's macros, and not those of the build's compiler.
  bool asClang = false;
};

class Readings {
public:
  Readings(const Request &request, const Build &build);

  /// Empty once none is left that is worth a try.
  std::optional<Reading> next();
  /// Says why the last one failed, which may suggest others. `hadOwnMacros` says that the user's
  /// code saw those of another compiler than Clang.
  void fail(const std::string &errors, bool hadOwnMacros);
  /// The errors of the likeliest reading, with the likely remedy.
  [[nodiscard]] std::string reason() const;

private:
  void add(Language language, Arguments flags = {});

  const Request &request_;
  const Build &build_;
  const std::string source_;
  std::deque<Reading> waiting_;
  Reading last_;
  /// The reading whose errors are shown.
  std::optional<Reading> likeliest_;
  std::string errors_;
};

} // namespace lanelint
