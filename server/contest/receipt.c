#include "contest/receipt.h"

#include <assert.h>
#include <sodium.h>

#include "contest/receipt_canonical.h"
#include "core/journal.h"
#include "text/calendar.h"

enum { CHECKSUM_BYTES = 4 };

int round_row_seat(const RoundRow *row, Id attempt) {
  int seat = row->seat_count - 1;
  while (seat > 0 && row->attempts[seat].id != attempt)
    seat--;
  return seat;
}

HexText receipt_seed_hash(const uint8_t seed[SEED_BYTES]) {
  uint8_t hash[crypto_hash_sha256_BYTES];
  crypto_hash_sha256(hash, seed, SEED_BYTES);
  return hex_format(hash, sizeof hash);
}

HexText receipt_checksum(const cJSON *member) {
  Buffer canonical = {0};
  canonical_write(&canonical, member);
  uint8_t hash[crypto_hash_sha256_BYTES];
  crypto_hash_sha256(hash, (const uint8_t *)canonical.bytes, canonical.length);
  buffer_free(&canonical);
  return hex_format(hash, CHECKSUM_BYTES);
}

void receipt_write_result(Buffer *out, const char *key, const AttemptResult *result) {
  json_open_object(out, key);
  json_text(out, "outcome", result->outcome);
  json_integer(out, "score", result->score);
  json_seconds(out, "seconds", result->ranking_ns);
  json_seconds(out, "rawSeconds", result->raw_ns);
  json_seconds(out, "lagCreditSeconds", result->lag_credit_ns);
  json_seconds(out, "simulationSeconds", result->simulation_ns);
  json_seconds(out, "activeSeconds", result->active_ns);
  json_seconds(out, "wallSeconds", result->wall_ns);
  json_seconds(out, "droppedSeconds", result->dropped_ns);
  json_seconds(out, "outageSeconds", result->outage_ns);
  json_seconds(out, "deadlineRemaining", result->deadline_remaining_ns);
  json_close_object(out);
}

static void write_seat(Buffer *out, const RoundRow *row, int seat, Names names) {
  const AttemptRow *attempt = &row->attempts[seat];
  json_text(out, "attempt", id_format(attempt->id).text);
  json_integer(out, "seat", seat);
  json_text(out, "name", attempt->name_hidden ? NULL : attempt_name_shown(attempt, names).text);
  receipt_write_result(out, "result", &attempt->result);
}

void receipt_write_summary(Buffer *out, const RoundRow *row, int own_seat, Names names) {
  json_text(out, "challenge", row->challenge);
  json_text(out, "window", row->window);
  json_text(out, "started", date_format_iso(row->started_ms).text);
  json_text(out, "finished", date_format_iso(row->finished_ms).text);
  write_seat(out, row, own_seat, names);
  json_open_array(out, "others");
  for (int seat = 0; seat < row->seat_count; seat++) {
    if (seat == own_seat)
      continue;
    json_open_object(out, NULL);
    write_seat(out, row, seat, names);
    json_close_object(out);
  }
  json_close_array(out);
}

static void write_journal(Buffer *out, const StoredRound *stored) {
  const Buffer *journal = &stored->journal;
  json_integer(out, "journalFormat", JOURNAL_FORMAT);
  if (!stored->replayable) {
    json_null(out, "journal");
    return;
  }
  json_raw(out, "journal", "\"", 1);
  base64_add(out, journal->bytes, journal->length, BASE64_PLAIN);
  buffer_add_byte(out, '"');
}

static void add_checksums(cJSON *receipt) {
  cJSON *checksums = cJSON_CreateObject();
  for (const cJSON *member = receipt->child; member; member = member->next)
    cJSON_AddStringToObject(checksums, member->string, receipt_checksum(member).text);
  cJSON_AddItemToObject(receipt, "checksums", checksums);
}

static void add_signature(cJSON *receipt, const Secrets *secrets) {
  Buffer canonical = {0};
  canonical_write(&canonical, receipt);
  uint8_t signature[RECEIPT_SIGNATURE_BYTES];
  crypto_sign_detached(signature, NULL, (const uint8_t *)canonical.bytes, canonical.length,
                       secrets->signing_secret_key);
  buffer_free(&canonical);
  cJSON_AddStringToObject(receipt, "signature", hex_format(signature, sizeof signature).text);
}

void receipt_write(Buffer *out, const StoredRound *stored, int seat, Names names,
                   const Secrets *secrets) {
  json_open_object(out, NULL);
  json_integer(out, "receipt", RECEIPT_FORMAT);
  receipt_write_summary(out, &stored->row, seat, names);
  json_raw(out, "rules", stored->rules->json.bytes, stored->rules->json.length);
  json_text(out, "seed", hex_format(stored->row.seed, SEED_BYTES).text);
  json_text(out, "seedHash", receipt_seed_hash(stored->row.seed).text);
  write_journal(out, stored);
  json_text(out, "key", hex_format(secrets->signing_public_key, RECEIPT_KEY_BYTES).text);
  json_close_object(out);

  // Signed as a reader will see it, so that both come to the same canonical form.
  cJSON *receipt = json_parse(out->bytes, out->length, &(Failure){0});
  assert(receipt);
  add_checksums(receipt);
  add_signature(receipt, secrets);
  out->length = 0;
  json_tree(out, NULL, receipt);
  cJSON_Delete(receipt);
}
