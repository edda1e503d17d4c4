// The state that lanelint adds to clangd.
#pragma once

#include "tools/lanelint-clangd/Analyses.h"
#include "tools/lanelint-clangd/Commands.h"
#include "tools/lanelint-clangd/Connection.h"

namespace lanelint {

struct Server {
  ServerOptions options;
  Connection connection;
  Analyses analyses{connection};
};

/// The hooks have no other way to reach it. It is never destroyed, since analyses may outlast
/// clangd.
Server &server();

} // namespace lanelint
