#include "net/host_actions.h"

#include "net/host_audit.h"
#include "net/host_controls.h"
#include "net/host_reports.h"
#include "text/words.h"

#define X(constant, name, value_name, help) name,
const char *const host_field_names[FIELD_COUNT] = {HOST_FIELDS(X)};
#undef X

#define X(constant, name, value_name, help) constant = FIELD_BIT(FIELD_##constant),
enum { HOST_FIELDS(X) LIVE = SESSION | HEAT | CHALLENGE };
#undef X

#define LOBBY_LIST .list = "lobbies", .columns = "lobby challenge players capacity startsIn names"

const HostAction host_actions[] = {
    {"challenges", "List the challenges, and what the host has switched", host_list_challenges,
     .list = "challenges", .columns = "name paused frozen windows"},
    {"sessions", "List running sessions", host_list_live,
     .optional = CHALLENGE | HEAT | PLAYER | LIMIT, .control = CONTROL_LIST, .list = "sessions",
     .columns = "session challenge deadlineRemaining scale holders seats.score seats.name"},
    {"inspect", "Show a session's clocks and what each seat sees", host_list_live,
     .targets = SESSION | ATTEMPT, .control = CONTROL_INSPECT, .list = "sessions"},
    {"pause", "Pause play; for a challenge, also the rounds that start later", host_hold,
     .changes = true, .targets = LIVE, .control = CONTROL_PAUSE},
    {"resume", "End the host's pause", host_hold, .changes = true, .targets = LIVE,
     .control = CONTROL_RESUME},
    {"add-time", "Move the deadline of running rounds", host_command, .changes = true,
     .targets = LIVE, .required = SECONDS, .control = CONTROL_ADD_TIME},
    {"scale", "Set the speed of running rounds", host_command, .changes = true, .targets = LIVE,
     .required = VALUE, .control = CONTROL_SCALE},
    {"end", "End running rounds, with the score so far", host_command, .changes = true,
     .targets = LIVE, .control = CONTROL_END},
    {"void", "Cancel a running or finished attempt, and give it back", host_void, .changes = true,
     .targets = SESSION | ATTEMPT, .control = CONTROL_VOID},
    {"hide", "Hide a player's name from the public", host_hide, .changes = true,
     .targets = ATTEMPT | PLAYER, .control = CONTROL_HIDE_NAME},
    {"unhide", "Show the name again", host_unhide, .changes = true, .targets = ATTEMPT | PLAYER,
     .control = CONTROL_HIDE_NAME},
    {"freeze", "Make the public board stand still", host_freeze, .changes = true,
     .required = CHALLENGE},
    {"unfreeze", "Bring the public board up to date", host_unfreeze, .changes = true,
     .required = CHALLENGE},
    {"reload", "Read the config file again; a bad file changes nothing", host_reload,
     .changes = true},
    {"drain", "Stop this node of a cluster, and let the others take its sessions", host_drain,
     .changes = true},
    {"lobbies", "List waiting lobbies", host_list_live, .optional = CHALLENGE | LIMIT,
     .control = CONTROL_LIST_LOBBIES, LOBBY_LIST},
    {"open-lobby", "Open a lobby that waits for start-lobby, or until it is full", host_open_lobby,
     .changes = true, .required = CHALLENGE, .control = CONTROL_OPEN_LOBBY, LOBBY_LIST},
    {"start-lobby", "Start a lobby, or all of a challenge's", host_command, .changes = true,
     .targets = LOBBY | CHALLENGE, .control = CONTROL_START_LOBBY},
    {"board", "Show the board, with no freeze and no name hidden", host_board,
     .required = CHALLENGE, .optional = WINDOW | LIMIT, .list = "entries",
     .columns = "rank score seconds attempt hidden name"},
    {"charts", "Count attempts by score and by time", host_charts, .required = CHALLENGE,
     .optional = WINDOW},
    {"attempts", "List attempts, newest first", host_list_attempts,
     .optional = CHALLENGE | WINDOW | PLAYER | LIMIT | BEFORE, .list = "attempts",
     .columns = "attempt started challenge outcome score seconds player name"},
    {"questions", "Show how each question of a quiz was answered", host_questions,
     .required = CHALLENGE, .optional = WINDOW, .list = "questions",
     .columns = "row shown right wrong unanswered meanSeconds question"},
    {"export", "Write out every attempt", host_export, .optional = CHALLENGE | WINDOW | FORMAT},
    {"audit", "List what hosts have done, newest first", host_list_audit,
     .optional = LIMIT | BEFORE, .list = "entries", .columns = "number date source action details"},
    {0},
};

const HostAction *host_action_find(const char *name, Failure *failure) {
  Nearest nearest = {name};
  for (const HostAction *action = host_actions; action->name; action++) {
    if (strcmp(action->name, name) == 0)
      return action;
    nearest_offer(&nearest, action->name);
  }
  failure_set(failure, ERROR_NOT_FOUND, "there is no action \"%.40s\"%s", name, nearest.hint);
  return NULL;
}

static void add_group(Buffer *out, unsigned fields, const char *prefix, const char *open,
                      const char *between, const char *close) {
  for (int field = 0; field < FIELD_COUNT; field++) {
    if (fields & FIELD_BIT(field)) {
      bool first = !(fields & (FIELD_BIT(field) - 1));
      buffer_printf(out, "%s%s%s%s", first && out->length ? " " : "", first ? open : between,
                    prefix, host_field_names[field]);
    }
  }
  buffer_add_text(out, fields ? close : "");
}

void host_action_usage(Buffer *out, const HostAction *action, const char *prefix) {
  add_group(out, action->targets, prefix, "(", " | ", ")");
  add_group(out, action->required, prefix, "", " ", "");
  add_group(out, action->optional, prefix, "[", "] [", "]");
}

bool host_action_accepts(const HostAction *action, unsigned given, const char *prefix,
                         Failure *failure) {
  unsigned strays = given & ~(action->targets | action->required | action->optional);
  Buffer fault = {0};
  if (strays)
    add_group(&fault, strays, prefix, "does not take ", " or ", "");
  else if (action->targets && __builtin_popcount(given & action->targets) != 1)
    add_group(&fault, action->targets, prefix, "needs exactly one of ", ", ", "");
  else
    add_group(&fault, action->required & ~given, prefix, "needs ", " and ", "");
  bool accepted = fault.length == 0 ||
                  FAIL(failure, ERROR_BAD_FIELD, "%s %s", action->name, buffer_text(&fault));
  buffer_free(&fault);
  return accepted;
}
