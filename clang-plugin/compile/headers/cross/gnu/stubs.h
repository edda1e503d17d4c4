// The host's copy picks a list of missing functions by its own processor. None matters here.
