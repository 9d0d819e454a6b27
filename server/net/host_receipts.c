#include "net/host_receipts.h"

#include <stdlib.h>

#include "contest/receipt_film.h"
#include "proto/memory.h"

// Anyone can ask. Each proof is loaded and made by one of the few threads of libuv's pool, so only
// that many journals are in memory, or ahead of players' own reads in the store's queue.
#define LONGEST_PUBLIC_WAIT_NS (5 * SECOND_NS)

// A receipt or a replay in the making.
typedef struct {
  StoreJob job;
  Request *request;
  Contest *contest;
  Id attempt;
  bool for_host, film;
  StoredRound stored;
  int seat;
  Names names;
  int64_t asked_ns;
  Failure refusal;
  Buffer body;
} Proof;

// Whether the round would show others what they are playing, or have yet to play. The calendar
// cannot tell the first: pauses and outages keep a round going long after its window.
static bool find_if_secret(Proof *proof, Sql *sql, bool *secret) {
  const RoundRow *row = &proof->stored.row;
  *secret = row->secret &&
            contest_keeps_secret(proof->contest, row->challenge, row->window, row->rules_hash);
  return (*secret || !row->heat || rounds_heat_running(sql, row->heat, secret)) &&
         (*secret || !row->secret || rounds_secret_running(sql, row->number, secret));
}

// Returns false only if SQL failed.
static bool check_access(Proof *proof, Sql *sql) {
  const RoundRow *row = &proof->stored.row;
  bool secret = false;
  if (!row->number)
    failure_set(&proof->refusal, ERROR_NOT_FOUND, "There is no such attempt.");
  else if (!row_is_finished(row))
    failure_set(&proof->refusal, ERROR_NOT_FOUND, "This attempt has not finished yet.");
  else if (!proof->for_host && !find_if_secret(proof, sql, &secret))
    return false;
  else if (secret)
    failure_set(&proof->refusal, ERROR_HOST_ONLY,
                "Only the host can see this while it could give away answers to those still to "
                "play. The admin token opens it.");
  return true;
}

static bool load(StoreJob *job, Sql *sql) {
  Proof *proof = (Proof *)job;
  StoredRound *stored = &proof->stored;
  stored_round_free(stored);
  proof->refusal.code = ERROR_NONE;
  if (!rounds_load_by_attempt(sql, proof->attempt, &stored->row) || !check_access(proof, sql))
    return false;
  if (proof->refusal.code)
    return true;
  if (!stored_round_load(proof->contest, sql, stored) ||
      !names_for_bearer(proof->contest, sql, stored->row.challenge, request_token(proof->request),
                        &proof->names))
    return false;
  proof->seat = round_row_seat(&stored->row, proof->attempt);
  bool is_void = outcome_named(stored->row.attempts[proof->seat].result.outcome) == OUTCOME_VOID;
  if (!stored->rules)
    failure_set(&proof->refusal, ERROR_SYSTEM, "This tickd cannot read the attempt's rules.");
  else if (!stored->replayable && (proof->film || !is_void))
    failure_set(&proof->refusal, ERROR_NOT_FOUND, "This attempt's journal is no longer kept.");
  return true;
}

static void make(void *context) {
  Proof *proof = context;
  const Contest *contest = proof->contest;
  if (!proof->for_host && contest->clock->monotonic_ns() - proof->asked_ns > LONGEST_PUBLIC_WAIT_NS)
    proof->refusal =
        (Failure){ERROR_BUSY, 1, "Many replays are being made. Try again in a moment."};
  else
    store_run_or_fail(contest->store, &proof->job, &proof->refusal);
  if (!proof->refusal.code && proof->film)
    film_write(&proof->body, &proof->stored, proof->seat, proof->names, contest->clock);
  else if (!proof->refusal.code)
    receipt_write(&proof->body, &proof->stored, proof->seat, proof->names, &contest->secrets);
  stored_round_free(&proof->stored);
}

static void answer(void *context) {
  Proof *proof = context;
  if (proof->refusal.code)
    respond_failure(proof->request, &proof->refusal);
  else
    respond_json(proof->request, &proof->body);
  free(proof);
}

static void prove(Request *request, bool film) {
  Proof *proof = memory_zeroed(sizeof *proof);
  *proof = (Proof){.job = {.mode = STORE_READ, .run = load},
                   .request = request,
                   .contest = request_site(request)->contest,
                   .attempt = id_parse(request_segment(request, 0)),
                   .for_host = request_is_admin(request),
                   .film = film};
  proof->asked_ns = proof->contest->clock->monotonic_ns();
  request_work(request, make, answer, proof);
}

void get_receipt(Request *request) {
  prove(request, false);
}

void get_replay(Request *request) {
  prove(request, true);
}

void get_key(Request *request) {
  const Secrets *secrets = &request_site(request)->contest->secrets;
  Buffer body = {0};
  json_open_object(&body, NULL);
  json_text(&body, "algorithm", "Ed25519");
  json_text(&body, "key", hex_format(secrets->signing_public_key, RECEIPT_KEY_BYTES).text);
  json_close_object(&body);
  respond_json(request, &body);
}
