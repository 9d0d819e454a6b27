#include "contest/names.h"

#include <ctype.h>
#include <stdio.h>

#include "contest/entry.h"
#include "contest/token.h"
#include "proto/json.h"
#include "store/boards.h"

enum { MOST_INITIALS = 3 };

static bool holds_code(const char *player) {
  return strncmp(player, CODE_PLAYER_PREFIX, strlen(CODE_PLAYER_PREFIX)) == 0;
}

static bool is_on_class_list(const char *player) {
  size_t length = strlen(NUMBERED_PLAYER_PREFIX);
  return holds_code(player) && !(strncmp(player, NUMBERED_PLAYER_PREFIX, length) == 0 &&
                                 isdigit((unsigned char)player[length]));
}

Names names_for_public(Contest *contest, const char *challenge) {
  Config *config = contest_config(contest);
  const Challenge *found = config_find(config, challenge);
  Names names = found && found->public_names ? NAMES_FOR_CLASS : NAMES_FOR_STRANGERS;
  config_release(config);
  return names;
}

bool names_for_bearer(Contest *contest, Sql *sql, const char *challenge, const char *token,
                      Names *names) {
  *names = secrets_is_admin_token(&contest->secrets, token) ? NAMES_FOR_CLASS
                                                            : names_for_public(contest, challenge);
  Claim claim;
  if (*names == NAMES_FOR_CLASS || !token_read(&contest->secrets, token, &claim))
    return true;
  RoundRow row = {0};
  bool loaded = rounds_load_latest(sql, claim.session, &row);
  // The challenge may have been opened to guests since the class played.
  if (claim.seat < row.seat_count && strcmp(row.challenge, challenge) == 0 &&
      holds_code(row.attempts[claim.seat].player))
    *names = NAMES_FOR_CLASS;
  round_row_free(&row);
  return loaded;
}

// "Ada (Addie) King" gives "A. A. K.". A clean name is valid UTF-8 with single spaces.
static ShownName initials_of(const char *name) {
  ShownName initials = {""};
  char *end = initials.text;
  for (int count = 0; count < MOST_INITIALS; count++) {
    while (*name == ' ' || ispunct((unsigned char)*name))
      name++;
    if (!*name)
      break;
    if (count)
      *end++ = ' ';
    do
      *end++ = *name++;
    while ((*name & 0xc0) == 0x80 && end - initials.text < LIMIT_NAME_BYTES / 2);
    *end++ = '.';
    name += strcspn(name, " ");
  }
  return initials;
}

ShownName name_shown(const char *player, const char *name, bool hidden, Names names) {
  if (!hidden && names == NAMES_FOR_STRANGERS && is_on_class_list(player))
    return initials_of(name);
  ShownName shown;
  snprintf(shown.text, sizeof shown.text, "%s", hidden ? HIDDEN_NAME : name);
  return shown;
}

ShownName attempt_name_shown(const AttemptRow *attempt, Names names) {
  return name_shown(attempt->player, attempt->name, attempt->name_hidden, names);
}

void write_seat_names(Buffer *out, const RoundRow *row, Names names) {
  json_open_array(out, NULL);
  for (int seat = 0; seat < row->seat_count; seat++)
    json_text(out, NULL, attempt_name_shown(&row->attempts[seat], names).text);
  json_close_array(out);
}
