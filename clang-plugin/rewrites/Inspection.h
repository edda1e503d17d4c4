// The verifier's own check of an edit, which trusts no rewrite: every name must bind to the
// declaration that it bound to, and the compiler must have nothing new to say.
#pragma once

#include "clang-plugin/rewrites/EditedText.h"

namespace lanelint {

/// What the parser makes of a file.
struct Inspection {
  struct Offset {
    std::string file;
    unsigned offset = 0;
  };
  struct Binding {
    std::string name;
    Offset use;
    Offset declaration;
    Location where;
    /// It follows `.` or `->`, or names a function, so that the types of its operands select it.
    bool isSelected = false;
  };

  std::vector<Binding> bindings;
  std::vector<Complaint> complaints;
};

/// Of the names in the functions that lie in the edited files.
Inspection inspect(const FrontendJob &job, llvm::ArrayRef<std::string> warningFlags,
                   const EditedText &edited);

/// The places in the edited text at which something got worse.
std::vector<Location> regressions(const Inspection &before, const Inspection &after,
                                  const EditedText &edited);

} // namespace lanelint
