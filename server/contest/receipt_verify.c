#include "contest/receipt_verify.h"

#include <sodium.h>

#include "contest/receipt_canonical.h"
#include "contest/reports.h"
#include "core/replay.h"

// Far more than a receipt has. Naming what was changed looks each member up among the others.
enum { MOST_NAMED_MEMBERS = 100 };

static const cJSON *member(const cJSON *object, const char *key) {
  return cJSON_GetObjectItemCaseSensitive(object, key);
}

// A value as a sentence may show it: quoted, so that a name cannot pass for a finding.
typedef struct {
  char text[2 * LIMIT_NAME_BYTES];
} Shown;

static Shown shown(const cJSON *value) {
  Shown out = {"missing"};
  Buffer json = {0};
  if (value) {
    canonical_write(&json, value);
    snprintf(out.text, sizeof out.text, "%s", buffer_text(&json));
  }
  buffer_free(&json);
  return out;
}

static Shown quoted(const char *text) {
  return shown(&(cJSON){.type = cJSON_String, .valuestring = (char *)text});
}

static bool is_void(const cJSON *result) {
  const char *outcome = json_get_text(result, "outcome");
  return outcome && outcome_named(outcome) == OUTCOME_VOID;
}

static void describe(const cJSON *receipt, Buffer *facts) {
  const cJSON *result = member(receipt, "result"), *name = member(receipt, "name");
  buffer_printf(facts, "attempt %s at %s by %s, finished %s\n",
                shown(member(receipt, "attempt")).text, shown(member(receipt, "challenge")).text,
                cJSON_IsNull(name) ? "a hidden name" : shown(name).text,
                shown(member(receipt, "finished")).text);
  buffer_printf(facts, "outcome %s, score %s, %s seconds\n", shown(member(result, "outcome")).text,
                shown(member(result, "score")).text, shown(member(result, "seconds")).text);
  if (is_void(result))
    buffer_add_text(facts, "this attempt is VOID: it does not count\n");
}

static void name_changed_members(const cJSON *receipt, Buffer *differences) {
  const cJSON *checksums = member(receipt, "checksums"), *item;
  if (cJSON_GetArraySize(receipt) > MOST_NAMED_MEMBERS)
    return;
  cJSON_ArrayForEach(item, receipt) {
    const char *expected = json_get_text(checksums, item->string);
    if (item != checksums && (!expected || strcmp(expected, receipt_checksum(item).text) != 0))
      buffer_printf(differences, "%s was %s after signing\n", quoted(item->string).text,
                    expected ? "changed" : "added");
  }
  cJSON_ArrayForEach(item, checksums) {
    if (item->string && !member(receipt, item->string))
      buffer_printf(differences, "%s was removed after signing\n", quoted(item->string).text);
  }
}

// Takes the signature out of `receipt`.
static void check_signature(cJSON *receipt, const uint8_t *trusted_key, Findings *findings) {
  uint8_t key[RECEIPT_KEY_BYTES], signature[RECEIPT_SIGNATURE_BYTES];
  if (!hex_parse(json_get_text(receipt, "key"), key, sizeof key) ||
      !hex_parse(json_get_text(receipt, "signature"), signature, sizeof signature)) {
    buffer_add_text(&findings->differences, "the key or the signature is missing or malformed\n");
    return;
  }
  cJSON_DeleteItemFromObjectCaseSensitive(receipt, "signature");
  Buffer canonical = {0};
  canonical_write(&canonical, receipt);
  HexText signer = hex_format(key, sizeof key);
  if (crypto_sign_verify_detached(signature, (uint8_t *)canonical.bytes, canonical.length, key)) {
    buffer_add_text(&findings->differences, "the signature does not match the contents\n");
    name_changed_members(receipt, &findings->differences);
  } else if (!trusted_key) {
    buffer_printf(&findings->facts, "signed by key %s\n%s\n", signer.text,
                  "anyone can make a key: give the host's (from /v1/key) as --key to require it");
  } else if (memcmp(key, trusted_key, sizeof key) == 0) {
    buffer_printf(&findings->facts, "signed by the given key, %s\n", signer.text);
  } else {
    buffer_printf(&findings->differences, "signed by key %s, not by the given key\n", signer.text);
  }
  buffer_free(&canonical);
}

static void compare_seat(const cJSON *entry, const Round *round, Buffer *differences) {
  double seat = json_get_number(entry, "seat");
  if (!(seat >= 0 && seat < round_seat_count(round))) {
    buffer_printf(differences, "there is no seat %s\n", shown(member(entry, "seat")).text);
    return;
  }
  AttemptResult replayed = attempt_result(round, (int)seat);
  Buffer json = {0};
  receipt_write_result(&json, NULL, &replayed);
  cJSON *expected = json_parse(json.bytes, json.length, &(Failure){0});
  const cJSON *claimed = member(entry, "result");
  for (const cJSON *field = expected->child; field; field = field->next) {
    Shown claim = shown(member(claimed, field->string)), truth = shown(field);
    if (strcmp(claim.text, truth.text) != 0)
      buffer_printf(differences, "seat %d: %s is %s in the receipt, but %s in the replay\n",
                    (int)seat, field->string, claim.text, truth.text);
  }
  cJSON_Delete(expected);
  buffer_free(&json);
}

static void compare_results(const cJSON *receipt, const Round *round, Buffer *differences) {
  if (!round_ended(round))
    buffer_add_text(differences, "the journal stops before the round's end\n");
  compare_seat(receipt, round, differences);
  const cJSON *other;
  cJSON_ArrayForEach(other, member(receipt, "others")) {
    // The host may have voided another seat since, which no journal shows.
    if (!is_void(member(other, "result")))
      compare_seat(other, round, differences);
  }
}

static bool read_journal(const cJSON *receipt, Buffer *journal, Failure *failure) {
  if (json_get_number(receipt, "journalFormat") != JOURNAL_FORMAT)
    return FAIL(failure, ERROR_MALFORMED, "this tickd does not read journal format %s",
                shown(member(receipt, "journalFormat")).text);
  const char *text = json_get_text(receipt, "journal");
  size_t length = text ? strlen(text) : 0;
  if (!text || sodium_base642bin((uint8_t *)buffer_reserve(journal, length), length, text, length,
                                 NULL, &journal->length, NULL, BASE64_PLAIN))
    return FAIL(failure, ERROR_MALFORMED, "the journal is missing or is not base64");
  return true;
}

static Round *start_round(const cJSON *receipt, GameCatalog catalog, Findings *findings,
                          Failure *failure) {
  uint8_t seed[SEED_BYTES];
  if (!hex_parse(json_get_text(receipt, "seed"), seed, sizeof seed)) {
    failure_set(failure, ERROR_MALFORMED, "the seed is not 64 hexadecimal digits");
    return NULL;
  }
  const char *seed_hash = json_get_text(receipt, "seedHash");
  if (!seed_hash || strcmp(seed_hash, receipt_seed_hash(seed).text) != 0)
    buffer_add_text(&findings->differences, "seedHash is not the hash of the seed\n");
  Rules *rules = rules_read(member(receipt, "rules"), catalog, failure);
  if (!rules)
    return NULL;
  int seat_count = 1 + cJSON_GetArraySize(member(receipt, "others"));
  Round *round = NULL;
  if (seat_count == 1 || seat_count <= rules->program.max_seats)
    round = round_new(rules, seed, seat_count);
  else
    failure_set(failure, ERROR_MALFORMED, "the game does not have %d seats", seat_count);
  rules_release(rules);
  return round;
}

static void check_replay(const cJSON *receipt, GameCatalog catalog, Findings *findings) {
  Failure failure = {0};
  Buffer journal = {0};
  Round *round = NULL;
  if (!read_journal(receipt, &journal, &failure) ||
      !(round = start_round(receipt, catalog, findings, &failure))) {
    buffer_printf(&findings->differences, "it cannot be replayed: %s\n",
                  quoted(failure.message).text);
  } else {
    if (replay_all(round, journal.bytes, journal.length))
      compare_results(receipt, round, &findings->differences);
    else
      buffer_add_text(&findings->differences, "the journal is damaged\n");
    round_free(round);
  }
  buffer_free(&journal);
}

bool receipt_verify(const char *text, size_t length, GameCatalog catalog,
                    const uint8_t *trusted_key, Findings *findings) {
  Failure failure = {0};
  cJSON *receipt = json_parse(text, length, &failure);
  const char *refusal = json_get_text(member(receipt, "error"), "message");
  if (!receipt) {
    buffer_printf(&findings->differences, "this is not a receipt: %s\n", failure.message);
  } else if (refusal) {
    buffer_printf(&findings->differences, "this is not a receipt, but an error: %s\n",
                  quoted(refusal).text);
  } else if (!member(receipt, "receipt")) {
    buffer_add_text(&findings->differences, "this is not a receipt: \"receipt\" is missing\n");
  } else if (json_get_number(receipt, "receipt") != RECEIPT_FORMAT) {
    buffer_printf(&findings->differences, "this tickd does not read receipt format %s\n",
                  shown(member(receipt, "receipt")).text);
  } else {
    describe(receipt, &findings->facts);
    check_signature(receipt, trusted_key, findings);
    // A void attempt claims nothing, and its journal may be the very thing that was lost.
    if (!is_void(member(receipt, "result")))
      check_replay(receipt, catalog, findings);
  }
  cJSON_Delete(receipt);
  return findings->differences.length == 0;
}
