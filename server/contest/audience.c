#include "contest/audience.h"

#include <stdlib.h>

#include "contest/cluster.h"
#include "contest/crowd.h"
#include "contest/names.h"
#include "contest/reports.h"
#include "contest/session.h"
#include "core/view_diff.h"
#include "proto/memory.h"

// Past this, new views and clocks are not queued until the delay lets older ones out.
enum { MAX_QUEUED_BYTES = 8 * 1024 * 1024 };

typedef enum { SCENE_ROUND, SCENE_CLOCK, SCENE_VIEW, SCENE_RESULT } SceneKind;

// Something that happened, waiting out the delay.
typedef struct Scene {
  struct Scene *next;
  SceneKind kind;
  int64_t due_ns;
  Buffer bytes; // a round's ordinal, a RoundStatus, a view's nodes or a message
} Scene;

struct Audience {
  Session *session;
  Crowd crowd;
  Alarm alarm;
  int64_t delay_ns;
  bool has_guests; // spectators other than the host
  bool view_changed, clock_changed;
  int64_t filmed_ns;
  Scene *first, *last;
  size_t queued_bytes;
  // What the crowd has been shown, for whoever comes late or falls behind.
  int64_t ordinal;
  Buffer view, results[LIMIT_SEATS];
  int result_count;
  bool has_view;
  RoundStatus status;
  int64_t status_ns; // 0 before the first
};

static void queue(Audience *audience, SceneKind kind, const void *bytes, size_t length) {
  Hall *hall = audience->session->hall;
  Scene *scene = memory_zeroed(sizeof *scene);
  *scene = (Scene){.kind = kind, .due_ns = hall->now_ns + audience->delay_ns};
  buffer_add(&scene->bytes, bytes, length);
  *(audience->first ? &audience->last->next : &audience->first) = scene;
  audience->last = scene;
  audience->queued_bytes += sizeof *scene + length;
  alarm_set_by(&hall->alarms, &audience->alarm, scene->due_ns);
}

static void drop_first(Audience *audience) {
  Scene *scene = audience->first;
  audience->first = scene->next;
  audience->queued_bytes -= sizeof *scene + scene->bytes.length;
  buffer_free(&scene->bytes);
  free(scene);
}

static void film(Audience *audience) {
  Session *session = audience->session;
  Hall *hall = session->hall;
  if (!session->round || session->phase == PHASE_COUNTDOWN)
    return;
  if (audience->clock_changed) {
    RoundStatus status = round_status(session->round);
    queue(audience, SCENE_CLOCK, &status, sizeof status);
  }
  if (audience->view_changed) {
    session_view(session, SPECTATOR, false);
    queue(audience, SCENE_VIEW, hall->view.nodes.bytes, hall->view.nodes.length);
    audience->filmed_ns = hall->now_ns;
  }
  audience->clock_changed = audience->view_changed = false;
}

// The delayed clock as it reads now.
static Message clock_now(const Audience *audience) {
  RoundStatus status = audience->status;
  if (!status.ended)
    status = round_status_after(status, audience->session->hall->now_ns - audience->status_ns);
  return clock_message(&status);
}

static const Buffer *encode_view(Hall *hall, const Buffer *before, const Buffer *after) {
  hall->patch.length = 0;
  if (!before)
    view_write_whole(&hall->patch, NULL, after);
  else if (!view_write_patch(&hall->patch, NULL, before, after))
    return NULL;
  return hall_encode(hall, &(Message){.type = MESSAGE_STATE,
                                      .view = {.text = hall->patch.bytes, hall->patch.length},
                                      .full = !before});
}

static const Buffer *encode_watching(const Audience *audience, bool for_host) {
  const Session *session = audience->session;
  Hall *hall = session->hall;
  GameName game = game_name(session->rules);
  hall->patch.length = 0;
  write_seat_names(&hall->patch, &session->row,
                   for_host ? NAMES_FOR_CLASS
                            : names_for_public(hall->contest, session->row.challenge));
  return hall_encode(hall, &(Message){.type = MESSAGE_WATCHING,
                                      .challenge = session->row.challenge,
                                      .game = game.text,
                                      .session = session->id,
                                      .round = audience->ordinal,
                                      .names = {.text = hall->patch.bytes, hall->patch.length},
                                      .delay_ns = audience->delay_ns});
}

static void show(Audience *audience, const Scene *scene) {
  Hall *hall = audience->session->hall;
  if (scene->kind == SCENE_ROUND) {
    audience->ordinal = *(const int64_t *)scene->bytes.bytes;
    audience->has_view = false;
    audience->result_count = 0;
    crowd_broadcast(&audience->crowd, DELIVER_NEWS,
                    encode_watching(audience, !audience->has_guests));
  } else if (scene->kind == SCENE_CLOCK) {
    audience->status = *(const RoundStatus *)scene->bytes.bytes;
    audience->status_ns = scene->due_ns;
    Message clock = clock_now(audience);
    crowd_broadcast(&audience->crowd, DELIVER_NEWS, hall_encode(hall, &clock));
  } else if (scene->kind == SCENE_VIEW) {
    const Buffer *text =
        encode_view(hall, audience->has_view ? &audience->view : NULL, &scene->bytes);
    if (text)
      crowd_broadcast(&audience->crowd, audience->has_view ? DELIVER_PATCH : DELIVER_WHOLE, text);
    buffer_copy(&audience->view, &scene->bytes);
    audience->has_view = true;
  } else {
    buffer_copy(&audience->results[audience->result_count++], &scene->bytes);
    crowd_broadcast(&audience->crowd, DELIVER_NEWS, &scene->bytes);
  }
}

static bool is_due(const Scene *scene, const Hall *hall) {
  return scene && scene->due_ns <= hall->now_ns;
}

static void ring(Alarm *alarm) {
  Audience *audience = CONTAINER_OF(alarm, Audience, alarm);
  Hall *hall = audience->session->hall;
  audience_note_change(audience, false, false);
  while (is_due(audience->first, hall) && !crowd_is_being_served(&audience->crowd)) {
    // A crowd that takes long to serve skips to the newest view.
    const Scene *scene = audience->first;
    if (scene->kind != SCENE_VIEW || !is_due(scene->next, hall) || scene->next->kind != SCENE_VIEW)
      show(audience, scene);
    drop_first(audience);
  }
  if (audience->first)
    alarm_set_by(&hall->alarms, alarm, max_i64(audience->first->due_ns, hall->now_ns));
}

void audience_note_change(Audience *audience, bool of_view, bool of_clock) {
  Hall *hall = audience->session->hall;
  audience->view_changed |= of_view;
  audience->clock_changed |= of_clock;
  if (!audience->view_changed && !audience->clock_changed)
    return;
  if (audience->queued_bytes > MAX_QUEUED_BYTES)
    return;
  if (audience->clock_changed || hall->now_ns >= audience->filmed_ns + BEAT_NS)
    film(audience);
  else
    alarm_set_by(&hall->alarms, &audience->alarm, audience->filmed_ns + BEAT_NS);
}

static bool is_secret(const Session *session) {
  const RoundRow *row = &session->row;
  return row->heat || (row->secret && contest_keeps_secret(session->hall->contest, row->challenge,
                                                           row->window, row->rules_hash));
}

static const Failure host_only = {
    ERROR_HOST_ONLY, .message = "Only the host may watch this: others have yet to play the same."};

static void dismiss(Audience *audience, const Failure *failure) {
  crowd_turn_away(&audience->crowd, failure);
  audience->session->audience = NULL;
  audience_free(audience);
}

static void film_all(Audience *audience) {
  audience->view_changed = audience->clock_changed = true;
  film(audience);
}

void audience_note_round(Audience *audience) {
  if (audience->has_guests && is_secret(audience->session)) {
    dismiss(audience, &host_only);
  } else if (audience->queued_bytes > 2 * MAX_QUEUED_BYTES) {
    dismiss(audience, &(Failure){ERROR_TOO_FAST, .message = "This session restarts too often."});
  } else {
    queue(audience, SCENE_ROUND, &audience->session->row.ordinal, sizeof(int64_t));
    film_all(audience);
  }
}

void audience_note_results(Audience *audience) {
  Session *session = audience->session;
  film(audience);
  for (int seat = 0; seat < session->seat_count; seat++) {
    Message result = result_message(&session->row, seat, session->rules->deadline);
    const Buffer *text = hall_encode(session->hall, &result);
    queue(audience, SCENE_RESULT, text->bytes, text->length);
  }
}

static void bring_up_to_date(Audience *audience, Client *client, bool host) {
  Hall *hall = audience->session->hall;
  deliver(hall, client, DELIVER_NEWS, encode_watching(audience, host));
  if (audience->status_ns) {
    Message clock = clock_now(audience);
    deliver_message(hall, client, DELIVER_NEWS, &clock);
  }
  if (audience->has_view)
    deliver(hall, client, DELIVER_WHOLE, encode_view(hall, NULL, &audience->view));
  for (int i = 0; i < audience->result_count; i++)
    deliver(hall, client, DELIVER_NEWS, &audience->results[i]);
}

static Audience *audience_of(Hall *hall, const Errand *errand) {
  Session *session = session_find(hall, errand->target);
  return session ? session->audience : NULL;
}

static void on_left(Hall *hall, const Errand *errand) {
  Audience *audience = audience_of(hall, errand);
  if (!audience || !crowd_remove(&audience->crowd, errand->client) || audience->crowd.count > 0)
    return;
  session_update_by(audience->session, hall->now_ns);
  dismiss(audience, NULL);
}

static void on_caught_up(Hall *hall, const Errand *errand) {
  Audience *audience = audience_of(hall, errand);
  if (audience)
    bring_up_to_date(audience, errand->client, !audience->has_guests);
}

static void on_ping(Hall *hall, const Errand *errand, const Message *ping) {
  Audience *audience = audience_of(hall, errand);
  if (audience && audience->status_ns) {
    Message clock = clock_now(audience);
    clock.id = ping->id;
    deliver_message(hall, errand->client, DELIVER_ANSWER, &clock);
  } else {
    deliver_error(hall, errand->client,
                  &(Failure){ERROR_NOT_JOINED, .message = "There is no clock to show yet."}, 0);
  }
}

static const Role spectator_role = {on_left, on_caught_up, on_ping, .watching = true};

static Audience *audience_new(Session *session) {
  Hall *hall = session->hall;
  Config *config = contest_config(hall->contest);
  const Challenge *challenge = config_find(config, session->row.challenge);
  Audience *audience = memory_zeroed(sizeof *audience);
  *audience = (Audience){session, .alarm = {.ring = ring},
                         .delay_ns = challenge ? challenge->spectator_delay_ns : 0,
                         .ordinal = session->row.ordinal};
  config_release(config);
  crowd_init(&audience->crowd, hall);
  session_apply(session, (Event){EVENT_TICK});
  film_all(audience);
  if (session->phase == PHASE_FINISHED)
    audience_note_results(audience);
  session_update_by(session, hall->now_ns);
  return audience;
}

static void on_enter(Hall *hall, const Errand *errand) {
  Session *session = session_find(hall, errand->target);
  if (!session || !session->round) {
    client_turn_away(hall, errand->client,
                     &(Failure){ERROR_NOT_FOUND, .message = "That session is not being played."});
    return;
  }
  if (!errand->host && is_secret(session)) {
    client_turn_away(hall, errand->client, &host_only);
    return;
  }
  if (!session->audience)
    session->audience = audience_new(session);
  session->audience->has_guests |= !errand->host;
  client_place(hall, errand->client, &spectator_role, session->id, 0);
  crowd_add(&session->audience->crowd, errand->client);
  bring_up_to_date(session->audience, errand->client, errand->host);
}

static void on_ask(Hall *hall, const Errand *errand) {
  cluster_route(hall, errand, nodes_find_by_session, on_enter);
}

void audience_enter(Hall *from, Client *client, Id session, bool host) {
  errand_send(from, hall_of(from->contest, session),
              &(Errand){on_ask, client, session, .host = host});
}

size_t audience_size(const Audience *audience) {
  return audience ? audience->crowd.count : 0;
}

void audience_free(Audience *audience) {
  if (!audience)
    return;
  alarm_clear(&audience->alarm);
  crowd_free(&audience->crowd);
  while (audience->first)
    drop_first(audience);
  buffer_free(&audience->view);
  for (size_t i = 0; i < COUNT_OF(audience->results); i++)
    buffer_free(&audience->results[i]);
  free(audience);
}
