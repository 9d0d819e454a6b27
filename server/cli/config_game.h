// The `game` and `game.*` lines of a challenge: which game it is, its source and its settings.
#pragma once

#include "cli/config_lines.h"
#include "core/rules.h"

// A heading and the lines below it.
typedef struct {
  const Lines *file;
  const Line *heading, *end;
} Section;

// The line that has this key, or NULL.
const Line *section_find(const Section *section, const char *key);
bool is_game_key(const char *key);
// Returns rules that are not yet sealed.
Rules *config_game_read(const Section *section, Failure *failure);
// Writes those lines for `rules`.
void config_game_write(Buffer *out, const Rules *rules);
