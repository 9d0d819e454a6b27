// The host's commands to live sessions and lobbies, in whichever halls they are.
#pragma once

#include "contest/contest.h"
#include "proto/ids.h"

typedef enum {
  CONTROL_LIST,    // a summary of each session
  CONTROL_INSPECT, // the summary, and each seat's view
  CONTROL_PAUSE,
  CONTROL_RESUME,
  CONTROL_ADD_TIME, // value: seconds
  CONTROL_SCALE,    // value
  CONTROL_END,      // as `abandoned`, with the score so far
  CONTROL_VOID,     // and give the attempt back
                    // Those above are for sessions, those below for lobbies, and this one for both.
  CONTROL_HIDE_NAME, // of `player` from others, or with value 0 shows it again
  CONTROL_LIST_LOBBIES,
  CONTROL_OPEN_LOBBY,  // of `challenge`; it waits for CONTROL_START_LOBBY, or until full
  CONTROL_START_LOBBY, // `lobby`, or every lobby of `challenge`
} ControlKind;

// Embedded in a larger struct, which `done` owns. A command reaches the running sessions that match
// every filter that is set. Pausing or resuming one session of a heat reaches the whole heat.
typedef struct Control {
  ControlKind kind;
  Id session, heat, attempt;
  const char *challenge, *lobby, *player;
  double value;
  size_t limit; // the most items that each hall lists; 0 for all

  size_t matched;
  size_t unanswered_nodes; // other nodes that may not have obeyed
  // A JSON array. Each session: {session, challenge, window, game, round, heat?, ranked, paused,
  // holders, scale, deadline, deadlineRemaining, simulationSeconds, activeSeconds, wallSeconds,
  // droppedSeconds, outageSeconds, spectators, seats: [{attempt, player, name, connected, score,
  // view?}]}. Each lobby: {lobby, challenge, heat?, players, capacity, names, startsIn?}.
  Buffer items;
  void (*done)(struct Control *control); // on the submitting hall's thread; frees `items`
} Control;

// `done` runs once the command's events are in the journal.
void control_submit(Hall *hall, Control *control);
