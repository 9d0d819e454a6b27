#include "contest/cluster.h"

#include <stdlib.h>

#include "contest/attempt.h"
#include "contest/control_relay.h"
#include "contest/recovery.h"
#include "proto/memory.h"

#define POLL_PERIOD_NS (200 * MILLISECOND_NS)
// Twice the lease: by then another node has this one's rounds, and their players belong there.
enum {
  CUT_OFF_POLLS = 2 * NODE_LEASE_MS * MILLISECOND_NS / POLL_PERIOD_NS,
  POLLS_PER_TAKEOVER = 2
};

struct Cluster {
  Hall *hall;
  Alarm alarm;
  Inbox *inbox;
  bool recovering;
  unsigned polls;
  atomic_int unanswered_polls;
};

static void note_recovered(void *cluster) {
  ((Cluster *)cluster)->recovering = false;
}

static void poll(Alarm *alarm) {
  Cluster *cluster = CONTAINER_OF(alarm, Cluster, alarm);
  if (cluster->hall->stopped)
    return;
  cluster->unanswered_polls = inbox_poll(cluster->inbox) ? 0 : cluster->unanswered_polls + 1;
  if (++cluster->polls % POLLS_PER_TAKEOVER == 0 && !cluster->recovering) {
    cluster->recovering = true;
    recover_meanwhile(cluster->hall, note_recovered, cluster);
  }
  alarm_set_by(&cluster->hall->alarms, alarm, cluster->hall->now_ns + POLL_PERIOD_NS);
}

Cluster *cluster_new(Contest *contest) {
  if (!store_is_shared(contest->store))
    return NULL;
  Cluster *cluster = memory_zeroed(sizeof *cluster);
  *cluster = (Cluster){contest->halls[0], {.ring = poll}, inbox_new(contest->halls[0])};
  alarm_set_by(&cluster->hall->alarms, &cluster->alarm, cluster->hall->now_ns);
  return cluster;
}

void cluster_free(Cluster *cluster) {
  if (!cluster)
    return;
  alarm_clear(&cluster->alarm);
  inbox_free(cluster->inbox);
  free(cluster);
}

bool contest_is_member(Contest *contest, Failure *failure) {
  if (store_fenced(contest->store))
    return FAIL(failure, ERROR_STORAGE,
                "this node's lease ran out, and another has taken over its rounds");
  if (contest->state->cluster && contest->state->cluster->unanswered_polls >= CUT_OFF_POLLS)
    return FAIL(failure, ERROR_STORAGE,
                "this node has lost the database, so it leaves its rounds to be recovered");
  return true;
}

bool cluster_redirect(Hall *hall, Client *client, const NodeRow *owner) {
  if (!owner->live || owner->self)
    return false;
  client_redirect(hall, client, owner->name);
  return true;
}

typedef struct {
  StoreJob job;
  Hall *hall;
  Errand errand;
  bool (*find)(Sql *, Id, NodeRow *);
  NodeRow owner;
} Search;

static bool find_owner(StoreJob *job, Sql *sql) {
  Search *search = (Search *)job;
  return search->find(sql, search->errand.target, &search->owner);
}

static void finish_search(StoreJob *job) {
  Search *search = (Search *)job;
  Client *client = search->errand.client;
  if (job->failure.code) {
    explain_storage(&job->failure, &job->failure);
    client_turn_away(search->hall, client, &job->failure);
  } else if (search->owner.id && !search->owner.live) {
    client_turn_away(search->hall, client, &being_recovered);
  } else if (!cluster_redirect(search->hall, client, &search->owner)) {
    errand_send(search->hall, search->hall, &search->errand);
  }
  client_release(client);
  free(search);
}

void cluster_route(Hall *hall, const Errand *errand, bool (*find)(Sql *, Id, NodeRow *),
                   void (*here)(Hall *hall, const Errand *errand)) {
  if (!hall->contest->state->cluster) {
    here(hall, errand);
    return;
  }
  Search *search = memory_zeroed(sizeof *search);
  *search =
      (Search){{.mode = STORE_READ, .run = find_owner, .done = finish_search}, hall, *errand, find};
  search->errand.run = here;
  client_retain(errand->client);
  contest_submit(hall, &search->job);
}

bool cluster_hold_lobbies(Sql *sql, const char *challenge, NodeRow *holder) {
  Buffer name = {0};
  buffer_printf(&name, "lobbies of %s", challenge);
  bool ok = nodes_hold_name(sql, buffer_text(&name), holder);
  buffer_free(&name);
  return ok;
}
