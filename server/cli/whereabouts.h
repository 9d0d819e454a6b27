// Where a daemon keeps its state, and where its players find it.
#pragma once

#include "cli/commands.h"
#include "contest/config.h"

#define DEFAULT_LISTEN "127.0.0.1:7400"
// A running daemon keeps its players_url in this file of the state folder.
#define PLAYERS_URL_FILE "link"

// --state, or else the config's, or else the default. `config` may be NULL.
const char *state_folder(const Arguments *arguments, const Config *config);
// The start of links to a daemon that listens on "HOST:PORT". For one that listens on every
// interface, it has this machine's address on its network. The caller frees it.
char *players_url(const ServerSettings *settings, const char *listen);
