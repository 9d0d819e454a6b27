#include "store/secrets.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

#include "proto/encoding.h"
#include "proto/memory.h"
#include "store/folder.h"
#include "store/internal.h"

enum { KEY_BYTES = 32, TEXT_BYTES = 128, SHORTEST_TEXT = 16 };
enum { ADMIN_TOKEN, TICKET_SECRET, WEBHOOK_SECRET, TOKEN_KEY, SEED_KEY, SIGNING_SEED, SECRETS };

static const struct {
  const char *name;
  bool is_file;
  const char *base64_prefix; // NULL for hexadecimal
} kinds[SECRETS] = {
    [ADMIN_TOKEN] = {"admin-token", true},
    [TICKET_SECRET] = {"ticket-secret", true},
    [WEBHOOK_SECRET] = {"webhook-secret", true, "whsec_"},
    [TOKEN_KEY] = {"token-key"},
    [SEED_KEY] = {"seed-key"},
    [SIGNING_SEED] = {"signing-seed"},
};

typedef struct {
  StoreJob job;
  char *files[SECRETS];
  char texts[SECRETS][TEXT_BYTES];
} Load;

static void generate(int kind, char text[TEXT_BYTES]) {
  uint8_t key[KEY_BYTES];
  randombytes_buf(key, sizeof key);
  if (kinds[kind].base64_prefix) {
    int length = snprintf(text, TEXT_BYTES, "%s", kinds[kind].base64_prefix);
    sodium_bin2base64(text + length, TEXT_BYTES - length, key, sizeof key,
                      sodium_base64_VARIANT_ORIGINAL);
  } else {
    sodium_bin2hex(text, TEXT_BYTES, key, sizeof key);
  }
}

static bool load_texts(StoreJob *job, Sql *sql) {
  Load *load = CONTAINER_OF(job, Load, job);
  sql_lock(sql);
  for (int kind = 0; kind < SECRETS; kind++) {
    char *text = load->texts[kind];
    SqlRows *rows =
        SQL_QUERY(sql, "SELECT value FROM secrets WHERE name = $1", TEXT(kinds[kind].name));
    bool stored = sql_next(rows);
    if (stored)
      sql_copy_text(rows, 0, text, TEXT_BYTES);
    // A host may replace a file. But one node's old file must not change what a cluster shares.
    const char *file = load->files[kind];
    if (file && (!stored || (!sql->driver->shared && strcmp(file, text) != 0)))
      snprintf(text, TEXT_BYTES, "%s", file);
    else if (!stored)
      generate(kind, text);
    else
      continue;
    SQL_RUN(sql, "INSERT INTO secrets VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2",
            TEXT(kinds[kind].name), TEXT(text));
  }
  return sql_ok(sql);
}

static bool read_files(Store *store, Load *load, Failure *failure) {
  for (int kind = 0; kind < SECRETS && kinds[kind].is_file; kind++) {
    const char *text = load->files[kind] = folder_read_line(store->state_dir, kinds[kind].name);
    if (text && (strlen(text) < SHORTEST_TEXT || strlen(text) >= TEXT_BYTES))
      return FAIL(failure, ERROR_STORAGE,
                  "%s/%s must hold %d to %d characters; delete it to get the last secret back",
                  store->state_dir, kinds[kind].name, SHORTEST_TEXT, TEXT_BYTES - 1);
  }
  return true;
}

static bool unpack(const Load *load, Secrets *secrets, Failure *failure) {
  memcpy(secrets->admin_token, load->texts[ADMIN_TOKEN], TEXT_BYTES);
  memcpy(secrets->ticket_secret, load->texts[TICKET_SECRET], TEXT_BYTES);
  memcpy(secrets->webhook_secret, load->texts[WEBHOOK_SECRET], TEXT_BYTES);
  uint8_t signing_seed[KEY_BYTES];
  if (!hex_parse(load->texts[TOKEN_KEY], secrets->token_key, KEY_BYTES) ||
      !hex_parse(load->texts[SEED_KEY], secrets->seed_key, KEY_BYTES) ||
      !hex_parse(load->texts[SIGNING_SEED], signing_seed, KEY_BYTES))
    return FAIL(failure, ERROR_STORAGE, "the database is damaged: a key cannot be read");
  crypto_sign_seed_keypair(secrets->signing_public_key, secrets->signing_secret_key, signing_seed);
  return true;
}

bool secrets_load(Store *store, Secrets *secrets, Failure *failure) {
  Load load = {.job = {.mode = STORE_WRITE, .run = load_texts}};
  bool loaded = read_files(store, &load, failure) && store_run_or_fail(store, &load.job, failure) &&
                unpack(&load, secrets, failure);
  for (int kind = 0; kind < SECRETS && kinds[kind].is_file; kind++) {
    loaded =
        loaded && folder_write_line(store->state_dir, kinds[kind].name, load.texts[kind], failure);
    free(load.files[kind]);
  }
  return loaded;
}

bool secrets_is_admin_token(const Secrets *secrets, const char *given) {
  size_t length = strlen(secrets->admin_token);
  return length && strlen(given) == length &&
         sodium_memcmp(given, secrets->admin_token, length) == 0;
}
