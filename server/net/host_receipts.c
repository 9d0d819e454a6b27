#include "net/host_receipts.h"

#include <stdlib.h>

#include "contest/receipt_film.h"
#include "proto/memory.h"

// Anyone can ask, so the public's queue is bounded in length, in memory and in time.
enum { MOST_PUBLIC_PROOFS = 1000, MOST_PUBLIC_JOURNAL_BYTES = LIMIT_JOURNAL_BYTES };
#define LONGEST_PUBLIC_WAIT_NS (5 * SECOND_NS)
static atomic_int proofs_under_way;
static atomic_size_t journal_bytes_held;

// A receipt or a replay in the making.
typedef struct {
  StoreJob job;
  Request *request;
  Contest *contest;
  Id attempt;
  bool for_host, film;
  StoredRound stored;
  int seat;
  size_t bytes_held;
  int64_t asked_ns;
  Failure refusal;
  Buffer body;
} Proof;

static const Failure too_many = {ERROR_BUSY, 1,
                                 "Many replays are being made. Try again in a moment."};

// Returns false only if SQL failed.
static bool check_access(Proof *proof, Sql *sql) {
  const RoundRow *row = &proof->stored.row;
  Failure *refusal = &proof->refusal;
  bool heat_runs = false;
  if (!row->number)
    failure_set(refusal, ERROR_NOT_FOUND, "There is no such attempt.");
  else if (!*row->attempts[0].result.outcome)
    failure_set(refusal, ERROR_NOT_FOUND, "This attempt has not finished yet.");
  else if (proof->for_host)
    return true;
  else if (row->heat && !rounds_heat_running(sql, row->heat, &heat_runs))
    return false;
  else if (heat_runs || (row->secret && contest_keeps_secret(proof->contest, row->challenge,
                                                             row->window, row->rules_hash)))
    failure_set(refusal, ERROR_HOST_ONLY,
                "Only the host can see this while others may still play the same round.");
  else if (journal_bytes_held > MOST_PUBLIC_JOURNAL_BYTES)
    *refusal = too_many;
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
  if (!stored_round_load(proof->contest, sql, stored))
    return false;
  journal_bytes_held += stored->journal.length - proof->bytes_held;
  proof->bytes_held = stored->journal.length;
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
  if (!proof->for_host &&
      proof->contest->clock->monotonic_ns() - proof->asked_ns > LONGEST_PUBLIC_WAIT_NS)
    proof->refusal = too_many;
  else if (proof->film)
    film_write(&proof->body, &proof->stored, proof->seat, proof->contest->clock);
  else
    receipt_write(&proof->body, &proof->stored, proof->seat, &proof->contest->secrets);
}

static void answer(void *context) {
  Proof *proof = context;
  if (proof->refusal.code)
    respond_failure(proof->request, &proof->refusal);
  else
    respond_json(proof->request, &proof->body);
  stored_round_free(&proof->stored);
  journal_bytes_held -= proof->bytes_held;
  proofs_under_way--;
  free(proof);
}

static void on_loaded(StoreJob *job) {
  Proof *proof = (Proof *)job;
  if (job->failure.code)
    proof->refusal = job->failure;
  if (proof->refusal.code)
    answer(proof);
  else
    request_work(proof->request, make, answer, proof);
}

static void prove(Request *request, bool film) {
  Proof *proof = memory_zeroed(sizeof *proof);
  *proof = (Proof){.job = {.mode = STORE_READ, .run = load, .done = on_loaded},
                   .request = request,
                   .contest = request_site(request)->contest,
                   .attempt = id_parse(request_segment(request, 0)),
                   .for_host = request_is_admin(request),
                   .film = film};
  proof->asked_ns = proof->contest->clock->monotonic_ns();
  if (++proofs_under_way > MOST_PUBLIC_PROOFS && !proof->for_host) {
    proof->refusal = too_many;
    answer(proof);
  } else {
    contest_submit(request_hall(request), &proof->job);
  }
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
