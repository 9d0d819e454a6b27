// One simulated person. player.c decides when they connect, move, pause and leave; their Dialect
// speaks the server's protocol and reports back through the functions below.
#pragma once

#include "clients/load/crowd.h"
#include "clients/load/link.h"
#include "clients/load/outbox.h"
#include "proto/messages.h"

// The last `clock`, from which later readings follow.
typedef struct {
  int64_t read_ns, clocks_ns[CLOCK_KIND_COUNT], remaining_ns;
  double rates[CLOCK_KIND_COUNT];
  ClockKind deadline;
  int64_t deadline_at_ns; // on the tester's clock; 0 while it is not known
  int64_t end_wall_ns;    // the same instant on the round's wall clock
  int64_t dropped_ns, dropped_counted_ns;
  int64_t ended_ns; // when the end was announced, until its result
  bool starts_later, paused, ended;
} Pace;

// What belongs to one session, and is forgotten on leaving it.
typedef struct {
  char *token;
  char *node; // of a cluster, if the daemon has sent the player there
  Id session, heat, last_result;
  int64_t round, last_state_ns;
  const Bot *bot;
  Outbox outbox;
  Pace pace;
  bool has_state; // of this round, on this connection
  bool shared;    // with other seats or a heat, so that it cannot be restarted
  bool counting_down, restarting, leaving;
} Stay;

struct Player {
  Crowd *crowd;
  Role role;
  int number, visits; // each visit is a new identity
  Link link;
  Alarm call, move, habit, leave;
  int64_t next_move_ns;
  int64_t wanted_ns; // when the join or rejoin that is under way was due; 0 if none is
  int failures;      // in a row
  bool rejoining, seated, admitted, given_up;
  bool pauser, slow_reader, indulging; // in that habit, just now
  bool predictor;
  bool asking_again; // after `busy`, on the same connection
  bool owed_clock;
  Stay stay;
  Mind mind;
};

struct Dialect {
  const char *name;
  void (*connected)(Player *player);
  void (*posted)(Player *player, const char *body, size_t length);
  void (*opened)(Player *player);
  void (*received)(Player *player, const char *bytes, size_t length);
  // `data` is what the bot wrote.
  void (*send_input)(Player *player, const Buffer *data, int64_t due_ns);
};

extern const Dialect tickd_dialect;
// NULL if there is none.
const Dialect *dialect_named(const char *name);
// For tickd only: sends a message that has no fields.
void player_send_bare(Player *player, MessageType type);

Player *player_new(Crowd *crowd, Role role, int number, int64_t arrival_ns);
void player_obey(Player *player, Order order);
bool player_is_settled(const Player *player);
// For the sweep, whose connections are players' links.
void player_warm(const void *link, int depth);
void player_free(Player *player);

// The join or rejoin under way has been granted.
void player_admit(Player *player, int64_t now_ns);
void player_time(Player *player, Timing timing, int64_t duration_ns);
void player_count_state(Player *player, int64_t now_ns);
void player_count_answers(Player *player, int64_t seq, int64_t now_ns);
void player_count_dropped(Player *player);
// Repeats the join, rejoin or restart under way, no sooner than `delay_ns` from now.
void player_retry(Player *player, int64_t delay_ns);
// Leaves once every input is answered, and comes back as someone else.
void player_move_on(Player *player);
// Comes back as someone else at once. Unanswered inputs are lost.
void player_start_over(Player *player);
void player_give_up(Player *player);
