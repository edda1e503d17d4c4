// Lets a group of lanes do the work of one thread.
//
// All lanes run the thread's code alike, with the same values. They share out each loop along a row
// (SharedLoop.h), and then exchange its sums and extremes. The first lane alone makes the other
// stores. `__syncwarp` stands wherever a lane may need what another one stored, or overwrite what
// it still has to read. Arrays with different names are taken to be apart.
#pragma once

#include "clang-plugin/rewrites/gpu/SharedLoop.h"

namespace lanelint::gpu {

class WarpCode {
public:
  struct Group {
    /// The lane's number within the group, and the mask of its lanes, as code.
    std::string lane;
    std::string mask = kAllLanes.str();
    unsigned lanes = kWarpLanes;
    bool isSigned = true;
    /// The other lanes would be idle, so they also share the loops that walk along no row.
    bool sharesAnyLoop = false;
  };

  WarpCode(const Kernel &kernel, Group group);

  /// False if the statement holds something that is not on the list.
  bool convert(const clang::Stmt &statement);
  /// Whether a loop that is shared out holds a place.
  [[nodiscard]] bool shares(const Location &where) const;
  [[nodiscard]] bool usesMask() const { return usesMask_; }
  /// Puts lines after a token. Lines for one place keep their order.
  void insertAfter(const TextRange &token, const TextRange &indentedLike, llvm::StringRef lines);
  /// With a title that says what may change, and the promises that it needs.
  [[nodiscard]] Fix fix(std::string action) const;

private:
  struct Touched {
    std::set<const clang::VarDecl *> read;
    std::set<const clang::VarDecl *> written;
  };

  bool convertLoop(const clang::Stmt &statement, const SharedLoop &loop);
  bool convertStore(const clang::Stmt &statement);
  bool convertParts(const clang::Stmt &statement);
  /// Waits ahead of a statement if the code depends on what other lanes did since the last wait.
  bool order(const clang::Stmt &statement, const clang::Stmt *code);
  bool insertBefore(const clang::Stmt &statement, llvm::StringRef lines);
  bool replace(const clang::Stmt &node, std::string with);
  [[nodiscard]] std::string wait();

  const Kernel &kernel_;
  const ast::Variables &scope_;
  const SourceEditor &source_;
  Group group_;
  Touched pending_;
  Touched all_;
  std::vector<Edit> edits_;
  std::map<unsigned, Edit> insertions_;
  std::vector<SourceSpan> shared_;
  std::set<std::string> names_;
  bool usesMask_ = false;
  bool rounds_ = false;
};

} // namespace lanelint::gpu
