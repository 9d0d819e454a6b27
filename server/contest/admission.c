#include "contest/admission.h"

#include <stdlib.h>

#include "contest/audience.h"
#include "contest/cluster.h"
#include "contest/heat.h"
#include "contest/lobby.h"
#include "contest/session.h"
#include "contest/token.h"
#include "proto/memory.h"

typedef struct {
  StoreJob job;
  Hall *hall;
  Client *client;
  Config *config;
  const Challenge *challenge;
  Applicant applicant;
  Window window;
  Failure no_start; // why no new round may start, if so
  StartVerdict verdict;
  NodeRow lobby_node;
  int64_t read_ns;
} Join;

static void free_join(Join *join) {
  client_release(join->client);
  config_release(join->config);
  free(join);
}

static void refuse(Join *join, const Failure *failure) {
  client_turn_away(join->hall, join->client, failure);
  free_join(join);
}

static bool look_up_player(StoreJob *job, Sql *sql) {
  Join *join = (Join *)job;
  if (job->mode == STORE_WRITE &&
      !cluster_hold_lobbies(sql, join->challenge->name, &join->lobby_node))
    return false;
  return rounds_may_start(sql, join->challenge->name, join->window.id, join->applicant.player.id,
                          join->challenge->attempts, &join->verdict);
}

static void act_on_player(StoreJob *job) {
  Join *join = (Join *)job;
  Failure *failure = &join->no_start;
  if (job->failure.code) {
    explain_storage(&job->failure, failure);
  } else if (join->verdict.kind == START_ALREADY_RUNNING) {
    failure->code = ERROR_NONE;
    session_claim_seat(join->hall, join->client, join->verdict.running_session,
                       join->verdict.running_seat, join->applicant.plain);
  } else if (!failure->code && join->verdict.kind != START_OK) {
    explain_verdict(&join->verdict, join->challenge->attempts, failure);
  } else if (!failure->code && !cluster_redirect(join->hall, join->client, &join->lobby_node)) {
    join->applicant.name_hidden = join->verdict.name_hidden;
    lobby_enter(join->hall, join->client, &join->applicant);
  }
  if (failure->code)
    refuse(join, failure);
  else
    free_join(join);
}

static void on_entry(void *context, const Player *player, const Failure *refusal) {
  Join *join = context;
  Hall *hall = join->hall;
  if (!player || hall->stopped) {
    refuse(join, player ? &(Failure){ERROR_BUSY} : refusal);
    return;
  }
  join->applicant.player = *player;
  Plan plan;
  if (window_is_open(join->challenge, hall->contest->clock->calendar_ms(), &join->window,
                     &join->no_start) &&
      hall_has_room(hall, join->config, &join->no_start) &&
      !challenge_has_lobbies(join->challenge) &&
      plan_draw_up(&plan, hall, join->challenge, 0, &join->no_start)) {
    plan_add_seat(&plan, hall, player->id, player->name, player->extra_ns);
    session_start_alone(hall, &plan, join->client, join->applicant.plain, join->read_ns);
    free_join(join);
    return;
  }
  // Even when nothing may start, a player whose round is running gets it back.
  bool needs_lobby_node = !join->no_start.code && hall->contest->state->cluster;
  join->job = (StoreJob){.mode = needs_lobby_node ? STORE_WRITE : STORE_READ,
                         .run = look_up_player,
                         .done = act_on_player};
  contest_submit(hall, &join->job);
}

static bool admit_join(Hall *hall, Client *client, const Message *message, const char *address,
                       Failure *failure) {
  Config *config = contest_config(hall->contest);
  const Challenge *challenge = config_find(config, message->challenge);
  if (!challenge) {
    config_release(config);
    return FAIL(failure, ERROR_UNKNOWN_CHALLENGE, "There is no challenge called \"%.60s\".",
                message->challenge);
  }
  Join *join = memory_zeroed(sizeof *join);
  *join = (Join){.hall = hall,
                 .client = client_retain(client),
                 .config = config,
                 .challenge = challenge,
                 .applicant = applicant_of(challenge, message),
                 .read_ns = hall->now_ns};
  entry_admit(hall, challenge, message, address, on_entry, join);
  return true;
}

static bool admit_rejoin(Hall *hall, Client *client, const Message *message, Failure *failure) {
  Claim claim;
  if (!token_read(&hall->contest->secrets, message->token, &claim))
    return FAIL(failure, ERROR_BAD_TOKEN, "This token belongs to no round here.");
  session_claim_seat(hall, client, claim.session, claim.seat, claim.plain || message->plain);
  return true;
}

static bool admit_watch(Hall *hall, Client *client, const Message *message, Failure *failure) {
  bool host = message->key && secrets_is_admin_token(&hall->contest->secrets, message->key);
  if (message->key && !host)
    return FAIL(failure, ERROR_UNAUTHORIZED, "\"key\" is not the admin token.");
  if (!message->session == !message->heat)
    return FAIL(failure, ERROR_BAD_FIELD, "\"watch\" needs either \"session\" or \"heat\".");
  if (message->session)
    audience_enter(hall, client, message->session, host);
  else
    heat_watch(hall, client, message->heat, host);
  return true;
}

void admit(Hall *hall, Client *client, const Message *message, const char *address) {
  Failure failure;
  bool heard = message->type == MESSAGE_JOIN ? admit_join(hall, client, message, address, &failure)
               : message->type == MESSAGE_REJOIN ? admit_rejoin(hall, client, message, &failure)
                                                 : admit_watch(hall, client, message, &failure);
  if (!heard)
    client_turn_away(hall, client, &failure);
}
