#include <stdlib.h>

#include "contest/session.h"
#include "proto/memory.h"

// `stored` rides on the next state, and is sent alone only this long after its input. While inputs
// come in a stream, it waits just long enough for the answer to the next of four a second.
#define NOTICE_AFTER_NS (200 * MILLISECOND_NS)
#define NOTICE_IN_STREAM_NS (275 * MILLISECOND_NS)
// A player who predicted rightly has the outcome on screen already, and waits for nothing. An
// overloaded worker reads the next input late, and notices sent meanwhile would keep it so.
#define NOTICE_AT_LEISURE_NS SECOND_NS
// The wire has microseconds.
#define SAME_INSTANT_NS 1000

typedef struct Input {
  int seat;
  int64_t seq, round;
  const cJSON *data;
  int64_t predicted_ns; // on the simulation clock, or 0
} Input;

// An input that was read before the instant at which its player has drawn it.
struct HeldInput {
  HeldInput *next;
  int64_t read_ns, due_ns;
  Input input;
  // Its data, as text: thousands of trees that outlive their messages scatter the heap.
  size_t length;
  char text[];
};

static bool is_in_time(const Session *session, const Input *input, Failure *refusal) {
  if (session->row.ordinal && input->round != session->row.ordinal)
    return FAIL(refusal, ERROR_STALE_ROUND, "The input is for round %lld, but this is round %lld.",
                (long long)input->round, (long long)session->row.ordinal);
  if (!session->row.ordinal ||
      (session_is_running(session) && session->hall->now_ns < session->row.origin_ns))
    return FAIL(refusal, ERROR_NOT_STARTED, "The round has not started yet.");
  return true;
}

// Nobody can predict another seat's moves, and a plain view has no tracks to predict with.
static bool may_predict(const Session *session, const Input *input) {
  return input->predicted_ns > 0 && session->phase == PHASE_PLAYING && session->seat_count == 1 &&
         !session->seats[0].plain;
}

static bool judge_prediction(Session *session, const Input *input) {
  int64_t missed_by_ns = round_simulation_ns(session->round) - input->predicted_ns;
  bool right = llabs(missed_by_ns) < SAME_INSTANT_NS;
  if (!right)
    session->seats[input->seat].missed_by_ns = missed_by_ns;
  figure_add(&session->hall->figures.inputs_predicted_total, 1);
  figure_add(&session->hall->figures.inputs_mispredicted_total, !right);
  return right;
}

static void apply_input(Session *session, const Input *input, int64_t at_ns) {
  Hall *hall = session->hall;
  Seat *seat = &session->seats[input->seat];
  if (input->seq <= seat->seq)
    return;
  Failure refusal;
  bool taken = is_in_time(session, input, &refusal);
  Event event = {EVENT_INPUT, .seat = input->seat, .value = input->seq,
                 .data = taken ? input->data : NULL};
  taken &= session_apply_alone(session, event, at_ns, taken ? &refusal : &(Failure){0});
  int64_t notice_ns = door_is_overloaded(&hall->door)                       ? NOTICE_AT_LEISURE_NS
                      : hall->now_ns - seat->input_ns < NOTICE_IN_STREAM_NS ? NOTICE_IN_STREAM_NS
                                                                            : NOTICE_AFTER_NS;
  if (taken && may_predict(session, input) && judge_prediction(session, input)) {
    notice_ns = NOTICE_AT_LEISURE_NS;
    seat->notice_ns = min_i64(seat->notice_ns, hall->now_ns + notice_ns);
    seat->ahead_of_view = true;
  } else {
    seat->owed_answer = true;
  }
  seat->seq = input->seq;
  seat->input_ns = hall->now_ns;
  if (session_is_running(session) && round_seq(session->round, input->seat) == input->seq)
    journal_writer_promise(hall->journal_writer, (Promise){session->id, input->seat, input->seq,
                                                           hall->now_ns + notice_ns});
  figure_add(&hall->figures.inputs_refused_total, !taken);
  if (!taken && seat->client)
    deliver_error(hall, seat->client, &refusal, input->seq);
}

static void drop_first_held(Session *session) {
  HeldInput *held = session->held;
  session->held = held->next;
  free(held);
}

void session_release_inputs(Session *session, int64_t at_ns, bool all) {
  while (session->held && (all || session->held->due_ns <= at_ns)) {
    HeldInput *held = session->held;
    cJSON *data = json_parse(held->text, held->length, &(Failure){0});
    held->input.data = data;
    apply_input(session, &held->input, min_i64(held->due_ns, max_i64(at_ns, held->read_ns)));
    cJSON_Delete(data);
    drop_first_held(session);
  }
}

void session_drop_inputs(Session *session) {
  while (session->held)
    drop_first_held(session);
}

int64_t session_next_input_ns(const Session *session) {
  return session->held ? session->held->due_ns : NEVER_NS;
}

// An input is never held past a deadline or a timer, before which it was read.
static bool hold(Session *session, const Input *input) {
  if (!may_predict(session, input) || input->round != session->row.ordinal)
    return false;
  int64_t in_round_ns = round_instant_of_simulation(session->round, input->predicted_ns);
  int64_t due_ns = session->row.origin_ns + in_round_ns, now_ns = session->hall->now_ns;
  if (due_ns <= now_ns || due_ns > now_ns + LIMIT_INPUT_LEAD_MS * MILLISECOND_NS ||
      in_round_ns >= round_next_due_ns(session->round))
    return false;
  HeldInput **end = &session->held;
  for (int count = 1; *end; end = &(*end)->next, count++) {
    if (count == LIMIT_HELD_INPUTS || (*end)->due_ns > due_ns)
      return false;
  }
  Buffer *text = &session->hall->text;
  text->length = 0;
  json_tree(text, NULL, input->data);
  *end = memory_resize(NULL, sizeof(HeldInput) + text->length);
  **end = (HeldInput){NULL, now_ns, due_ns, *input, text->length};
  memcpy((*end)->text, text->bytes, text->length);
  return true;
}

bool session_take_input(Session *session, int seat, const Message *message) {
  Hall *hall = session->hall;
  Input input = {seat, message->seq, message->round, message->data.tree, message->predicted_ns};
  figure_add(&hall->figures.inputs_total, 1);
  if (hold(session, &input)) {
    session_update_by(session, session_next_input_ns(session));
    return false;
  }
  session_release_inputs(session, hall->now_ns, true);
  apply_input(session, &input, hall->now_ns);
  if (!may_predict(session, &input))
    return true;
  // Correcting one late input at once would make the next one late, and so on for good.
  session_update_by(session, hall->now_ns);
  return false;
}
