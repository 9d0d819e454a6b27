#include "contest/attempt.h"

#include <endian.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/round.h"
#include "proto/memory.h"
#include "store/codes.h"
#include "store/sql.h"

bool window_is_open(const Challenge *challenge, int64_t at_ms, Window *window, Failure *failure) {
  *window = schedule_window(&challenge->schedule, at_ms);
  if (window->state == WINDOW_CLOSED)
    return FAIL(failure, ERROR_CLOSED, "This challenge has closed.");
  if (window->state == WINDOW_OPEN)
    return true;
  failure_set(failure, ERROR_NOT_OPEN_YET, "This challenge has not opened yet.");
  failure->retry_after_seconds = (double)(window->opens_ms - at_ms) / 1000;
  return false;
}

static void derive_shared_seed(RoundRow *row, const Schedule *schedule, const Secrets *secrets) {
  crypto_generichash_state state;
  crypto_generichash_init(&state, secrets->seed_key, sizeof secrets->seed_key, sizeof row->seed);
  crypto_generichash_update(&state, (const uint8_t *)row->challenge, strlen(row->challenge) + 1);
  crypto_generichash_update(&state, (const uint8_t *)row->window, strlen(row->window));
  // A challenge that closes gives its seed away, so one that is opened again needs another.
  uint64_t opens_ms = htole64(schedule->every == EVERY_NEVER ? (uint64_t)schedule->opens_ms : 0);
  crypto_generichash_update(&state, (const uint8_t *)&opens_ms, sizeof opens_ms);
  crypto_generichash_final(&state, row->seed, sizeof row->seed);
}

bool plan_draw_up(Plan *plan, Hall *hall, const Challenge *challenge, int64_t starts_in_ns,
                  Failure *failure) {
  int64_t starts_ms = hall->contest->clock->calendar_ms() + starts_in_ns / MILLISECOND_NS;
  Window window;
  if (!window_is_open(challenge, starts_ms, &window, failure))
    return false;
  *plan = (Plan){
      .row = {.ordinal = 1,
              .challenge = string_copy(challenge->name),
              .window = string_copy(window.id),
              .ranked = challenge->rules->ranked,
              .secret = challenge_is_secret(challenge),
              .guests = challenge->entry == ENTRY_OPEN,
              .webhook = challenge->webhook != NULL,
              .origin_ns = hall->now_ns + starts_in_ns,
              .started_ms = starts_ms},
      .rules = rules_retain(challenge->rules),
      .attempts_allowed = challenge->attempts,
      .closes_ms = challenge->schedule.closes_ms,
  };
  memcpy(plan->row.rules_hash, challenge->rules->hash, RULES_HASH_BYTES);
  if (challenge->shared_seed)
    derive_shared_seed(&plan->row, &challenge->schedule, &hall->contest->secrets);
  else
    randombytes_buf(plan->row.seed, sizeof plan->row.seed);
  return true;
}

void plan_add_seat(Plan *plan, Hall *hall, const char *player, const char *name, int64_t extra_ns) {
  RoundRow *row = &plan->row;
  row->attempts = memory_resize(row->attempts, (size_t)(row->seat_count + 1) * sizeof(AttemptRow));
  row->attempts[row->seat_count++] = (AttemptRow){.id = hall_new_id(hall),
                                                  .player = string_copy(player),
                                                  .name = string_copy(name),
                                                  .extra_ns = extra_ns};
}

bool plan_store(Plan *plan, Sql *sql) {
  const RoundRow *row = &plan->row;
  if (plan->on_earlier_code &&
      !codes_still_admit(sql, row->challenge, row->attempts[0].player, row->session)) {
    plan->verdict.kind = START_CODE_GONE;
    return sql_ok(sql);
  }
  bool ok =
      rounds_start(sql, &plan->row, &plan->rules->json, plan->attempts_allowed, &plan->verdict);
  plan->in_doubt |= ok && plan->verdict.kind == START_OK;
  return ok;
}

typedef struct {
  StoreJob job;
  RoundRow row;
} Withdrawal;

static bool store_void(StoreJob *job, Sql *sql) {
  return rounds_finish(sql, &((Withdrawal *)job)->row);
}

static void free_withdrawal(StoreJob *job) {
  round_row_free(&((Withdrawal *)job)->row);
  free(job);
}

void plan_withdraw(Plan *plan, Hall *hall) {
  if (!plan->in_doubt)
    return;
  Withdrawal *withdrawal = memory_zeroed(sizeof *withdrawal);
  *withdrawal =
      (Withdrawal){{.mode = STORE_RESULT, .run = store_void, .done = free_withdrawal}, plan->row};
  plan->row = (RoundRow){0};
  withdrawal->row.number = 0;
  mark_void(&withdrawal->row, hall->contest->clock->calendar_ms());
  contest_submit(hall, &withdrawal->job);
}

void mark_void(RoundRow *row, int64_t now_ms) {
  for (int seat = 0; seat < row->seat_count; seat++) {
    AttemptResult *result = &row->attempts[seat].result;
    snprintf(result->outcome, sizeof result->outcome, "%s", outcome_name(OUTCOME_VOID));
  }
  row->finished_ms = now_ms;
}

void plan_free(Plan *plan) {
  round_row_free(&plan->row);
  rules_release(plan->rules);
  *plan = (Plan){0};
}

void explain_verdict(const StartVerdict *verdict, int attempts_allowed, Failure *failure) {
  if (verdict->kind == START_ALREADY_RUNNING)
    failure_set(failure, ERROR_ALREADY_SEATED, "You are playing this challenge somewhere else.");
  else if (verdict->kind == START_STORE_FULL)
    failure_set(failure, ERROR_STORAGE, STORE_FULL_MESSAGE);
  else if (verdict->kind == START_CODE_GONE)
    failure_set(failure, ERROR_RESTART_REFUSED, "Your code was replaced or cancelled. Join again.");
  else if (attempts_allowed == 1)
    failure_set(failure, ERROR_NO_ATTEMPTS_LEFT, "You have used your one attempt.");
  else
    failure_set(failure, ERROR_NO_ATTEMPTS_LEFT, "You have used all %d of your attempts.",
                attempts_allowed);
}

void explain_storage(const Failure *cause, Failure *failure) {
  failure_set(failure, ERROR_STORAGE, "The server cannot use its storage just now: %s",
              cause->message);
  failure->retry_after_seconds = 2;
}

const Failure being_recovered = {ERROR_BUSY, 0.5,
                                 "The round is being recovered. Try again in a moment."};
