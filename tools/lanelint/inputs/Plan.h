// Turns the paths on the command line into requests for the workers.
#pragma once

#include "clang-plugin/client/Protocol.h"
#include "tools/lanelint/Options.h"
#include "tools/lanelint/inputs/Database.h"

namespace lanelint {

struct HeaderJob {
  /// For the header on its own.
  Request alone;
  /// The build that it belongs to; null if there is none.
  const Database *database = nullptr;
  /// It was found in a folder, and not named.
  bool incidental = false;
};

struct Plan {
  std::vector<Request> sources;
  /// The databases' other commands, and all of a file that has several, which may have a say in a
  /// fix.
  std::vector<Request> otherBuilds;
  /// The sources that `--shard` leaves to other runs.
  std::vector<Request> otherShards;
  std::vector<HeaderJob> headers;
  /// The sources in the folders that the database has no command for.
  std::vector<std::string> unbuilt;
  std::vector<std::string> excluded;
  std::vector<std::string> rulesLeftOut;
  /// It covers folders or a whole build, and not just some files.
  bool isWhole = true;
  std::vector<std::string> notices;
  /// What the jobs point to.
  std::map<std::string, Database> databases;
};

/// An error here is bad usage: nothing has been analyzed.
llvm::Expected<Plan> makePlan(const Options &options);

/// "a.cpp, b.cpp and 3 more".
std::string nameSome(llvm::ArrayRef<std::string> files);

} // namespace lanelint
