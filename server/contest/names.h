// How much of a player's name others are shown. Nobody on a class list chose to publish theirs, so
// strangers get its initials, while the host and the challenge's other code holders get all of it.
#pragma once

#include "contest/contest.h"
#include "store/rounds.h"

typedef enum { NAMES_FOR_CLASS, NAMES_FOR_STRANGERS, NAMES_COUNT } Names;

typedef struct {
  char text[LIMIT_NAME_BYTES + 1];
} ShownName;

// What somebody without credentials sees of a challenge's names. From any thread.
Names names_for_public(Contest *contest, const char *challenge);
// Sets `names` for the bearer of the admin token, of a session's token, or of neither. On a store
// thread; returns false only if SQL failed.
bool names_for_bearer(Contest *contest, Sql *sql, const char *challenge, const char *token,
                      Names *names);

// A name that the host has hidden is hidden from both.
ShownName name_shown(const char *player, const char *name, bool hidden, Names names);
ShownName attempt_name_shown(const AttemptRow *attempt, Names names);
// Appends a JSON array of the seats' names.
void write_seat_names(Buffer *out, const RoundRow *row, Names names);
