// The inside of a hall and of the contest, for contest/ alone.
//
// A session or a heat lives in the hall that its id names, and every lobby in the first hall, so
// finding one takes no lock. Halls share nothing that changes: they send each other errands.
#pragma once

#include <pthread.h>

#include "base/id_map.h"
#include "contest/alarms.h"
#include "contest/client.h"
#include "contest/door.h"
#include "core/view.h"
#include "proto/messages.h"

#define HEARTBEAT_NS (10 * SECOND_NS)

struct ContestState {
  pthread_mutex_t config_lock;
  Config *config;
  atomic_int sessions, under_way, halls_running;
  struct RulesCache *rules_cache;
  struct Cluster *cluster; // NULL for a daemon on its own
};

struct Hall {
  Contest *contest;
  int index;
  bool stopped;
  bool hurried; // the last tick rang urgent alarms and nothing else
  Mailbox *mailbox;
  Task *tasks;     // taken from the mailbox, and not yet run
  int64_t now_ns;  // of whatever is being handled: see hall_look_at_clock
  int64_t turn_ns; // when this turn of the loop began
  int64_t woke_ns; // when the first thing since that tick was handled
  Door door;
  int64_t restored_ns; // when the last round that was loaded is to be replayed
  IdMap sessions, revivals, heats, lobbies, lobby_players;
  struct JournalWriter *journal_writer;
  struct Order *orders; // the host's commands that wait for their instant
  // Scratch space, so that the fast path allocates nothing.
  View view;
  Buffer patch, text, record;
  Figures figures;
  Alarms alarms;
};

// Sets now_ns, having first told every round of any gap or command that comes before it. Call it
// at the start of each thing handled, never in the middle.
void hall_look_at_clock(Hall *hall);
// False, with the cause, if another round would cost the running ones time, or could not be stored.
bool hall_has_room(Hall *hall, const Config *config, Failure *failure);
Hall *hall_of(const Contest *contest, Id id);
// A new id that names this hall.
Id hall_new_id(const Hall *hall);
// Valid until the next call.
const Buffer *hall_encode(Hall *hall, const Message *message);

Hall *hall_new(Contest *contest, int index);
void hall_free(Hall *hall);

// A call to be made in some hall. Only `run` gives the fields a meaning.
typedef struct Errand {
  void (*run)(Hall *hall, const struct Errand *errand);
  Client *client;
  Id target;
  int seat;
  int64_t value;
  bool plain, host;
  const void *bytes; // copied if the errand has to wait
  size_t length;
} Errand;

// Runs the errand now if the halls are the same. A stopped hall neither sends nor runs errands.
void errand_send(Hall *from, Hall *to, const Errand *errand);
// Never runs it before returning.
void errand_post(Hall *from, Hall *to, const Errand *errand);
