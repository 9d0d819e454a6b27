#include <sodium.h>

#include "cli/ctl.h"
#include "contest/receipt_verify.h"
#include "games/catalog.h"
#include "net/host_actions.h"
#include "text/file.h"
#include "text/unicode.h"

// Room for the longest journal and the largest source, both in base64.
enum { RECEIPT_LIMIT_BYTES = 3 * LIMIT_JOURNAL_BYTES, KEY_FILE_LIMIT_BYTES = 4096 };

// `given` is the key itself, or a file that holds it alone or as /v1/key serves it.
static bool read_key(const char *given, uint8_t key[RECEIPT_KEY_BYTES], Failure *failure) {
  if (hex_parse(given, key, RECEIPT_KEY_BYTES))
    return true;
  Buffer file = {0};
  bool found = file_read(given, KEY_FILE_LIMIT_BYTES, &file, failure);
  char *text = buffer_text(&file);
  cJSON *json = json_parse(text, file.length, failure);
  text[strcspn(text, " \r\n")] = '\0';
  found = found && hex_parse(json ? json_get_text(json, "key") : text, key, RECEIPT_KEY_BYTES);
  cJSON_Delete(json);
  buffer_free(&file);
  return found || FAIL(failure, ERROR_BAD_FIELD,
                       "--key must be the 64 hexadecimal digits from /v1/key, or a file that holds "
                       "them, not \"%s\"",
                       given);
}

static void print_lines(Buffer *lines, const char *indent) {
  for (char *rest = buffer_text(lines); *rest;)
    printf("%s%s\n", indent, strsep(&rest, "\n"));
  buffer_free(lines);
}

static bool verify_file(const char *path, const uint8_t *key) {
  Buffer file = {0};
  Failure failure;
  Findings findings = {0};
  bool readable = file_read(path, RECEIPT_LIMIT_BYTES, &file, &failure);
  const char *text = file.bytes;
  size_t length = file.length;
  readable = readable && unicode_check_file(path, &text, &length, &failure);
  bool genuine = readable && receipt_verify(text, length, game_catalog, key, &findings);
  if (!readable)
    printf("%s\n", failure.message);
  else
    printf("%s: %s\n", path, genuine ? "verified" : "FAILED");
  print_lines(&findings.differences, "  ! ");
  print_lines(&findings.facts, genuine ? "  " : "  claims: ");
  buffer_free(&file);
  return genuine;
}

static bool verify(const Arguments *arguments, Failure *failure) {
  uint8_t key[RECEIPT_KEY_BYTES];
  const char *given_key = flag_text(arguments, "key");
  if (sodium_init() < 0)
    return FAIL(failure, ERROR_SYSTEM, "libsodium cannot start");
  if (given_key && !read_key(given_key, key, failure))
    return false;
  int failed = 0;
  for (int i = 0; i < arguments->operand_count; i++)
    failed += !verify_file(arguments->operands[i], given_key ? key : NULL);
  fflush(stdout);
  return !failed || FAIL(failure, ERROR_MALFORMED, "%d of %d receipts failed", failed,
                         arguments->operand_count);
}

#define FIELD_FLAG(constant, name, value_name, help) {name, value_name, help},

const Command host_commands[] = {
    {"ctl", "[ACTION]", "Control a running daemon. Without an action, list the actions", ctl_run,
     .max_operands = 1,
     .flags = {STATE_FLAG,
               {"config", "FILE", "the daemon's config, for its state folder"},
               {"url", "URL", "a daemon elsewhere; its token is read from TICKD_ADMIN_TOKEN"},
               {"json", NULL, "print the daemon's reply as it is"},
               HOST_FIELDS(FIELD_FLAG)}},
    {"verify", "RECEIPT...", "Replay receipts offline, and check their results and signatures",
     verify, .min_operands = 1, .max_operands = INT_MAX,
     .flags = {{"key", "KEY", "require this signer: the key from /v1/key, or a file with it"}}},
    {0},
};
