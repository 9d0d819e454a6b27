#include "net/webhook_post.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

#include "contest/receipt.h"
#include "text/calendar.h"

enum { BASE64 = sodium_base64_VARIANT_ORIGINAL, MAC_BYTES = crypto_auth_hmacsha256_BYTES };

static const char *event_name(OutboxEvent event) {
  return event == OUTBOX_VOIDED ? "voided" : "finished";
}

void post_write_body(Post *post, const RoundRow *row) {
  int seat = round_row_seat(row, post->message.attempt);
  char type[32];
  snprintf(type, sizeof type, "attempt.%s", event_name(post->message.event));
  Buffer *out = &post->body;
  json_open_object(out, NULL);
  json_text(out, "type", type);
  json_text(out, "timestamp", date_format_iso(post->message.queued_ms).text);
  json_open_object(out, "data");
  json_text(out, "player", row->attempts[seat].player);
  json_bool(out, "ranked", row->ranked);
  receipt_write_summary(out, row, seat, NAMES_FOR_CLASS);
  json_close_object(out);
  json_close_object(out);
}

static void add_header(Post *post, const char *name, const char *prefix, const char *value) {
  char line[128];
  snprintf(line, sizeof line, "%s: %s%s", name, prefix, value);
  post->headers = curl_slist_append(post->headers, line);
}

static void sign(Post *post, const char *secret, int64_t calendar_ms) {
  char id[48], timestamp[24], signature[sodium_base64_ENCODED_LEN(MAC_BYTES, BASE64)];
  snprintf(id, sizeof id, "msg_%s_%s", id_format(post->message.attempt).text,
           event_name(post->message.event));
  snprintf(timestamp, sizeof timestamp, "%" PRId64, calendar_ms / 1000);
  uint8_t key[sizeof((Secrets *)0)->webhook_secret], mac[MAC_BYTES];
  size_t key_length = 0;
  const char *encoded = strncmp(secret, "whsec_", 6) == 0 ? secret + 6 : secret;
  // A host's own secret may not be base64, and must not become the empty key.
  if (sodium_base642bin(key, sizeof key, encoded, strlen(encoded), NULL, &key_length, NULL, BASE64))
    key_length = (size_t)snprintf((char *)key, sizeof key, "%s", secret);

  Buffer content = {0};
  buffer_printf(&content, "%s.%s.%s", id, timestamp, buffer_text(&post->body));
  crypto_auth_hmacsha256_state state;
  crypto_auth_hmacsha256_init(&state, key, key_length);
  crypto_auth_hmacsha256_update(&state, (const uint8_t *)content.bytes, content.length);
  crypto_auth_hmacsha256_final(&state, mac);
  buffer_free(&content);
  sodium_bin2base64(signature, sizeof signature, mac, sizeof mac, BASE64);
  add_header(post, "webhook-id", "", id);
  add_header(post, "webhook-timestamp", "", timestamp);
  add_header(post, "webhook-signature", "v1,", signature);
}

static size_t discard(char *bytes, size_t size, size_t count, void *context) {
  (void)bytes, (void)context;
  return size * count;
}

void post_prepare(Post *post, const char *url, const Contest *contest) {
  sign(post, contest->secrets.webhook_secret, contest->clock->calendar_ms());
  add_header(post, "Content-Type", "", "application/json");
  CURL *curl = post->curl = curl_easy_init();
  curl_easy_setopt(curl, CURLOPT_URL, url);
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, post->headers);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "tickd/" TICKD_VERSION);
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, buffer_text(&post->body));
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)WEBHOOK_TIMEOUT_SECONDS);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  // Giving up on a name lookup that hangs must not wait for it.
  curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
  curl_easy_setopt(curl, CURLOPT_PRIVATE, post);
}

bool post_was_taken(const Post *post, CURLcode code, Failure *failure) {
  long status = 0;
  curl_easy_getinfo(post->curl, CURLINFO_RESPONSE_CODE, &status);
  if (status / 100 == 2)
    return true;
  if (code != CURLE_OK)
    return FAIL(failure, ERROR_SYSTEM, "%s", curl_easy_strerror(code));
  return FAIL(failure, ERROR_SYSTEM, "status %ld%s", status,
              status / 100 == 3 ? "; redirects are not followed" : "");
}

void post_free(Post *post) {
  curl_easy_cleanup(post->curl);
  curl_slist_free_all(post->headers);
  buffer_free(&post->body);
  free(post->challenge);
}
