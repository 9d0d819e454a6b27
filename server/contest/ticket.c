#include "contest/ticket.h"

#include <assert.h>
#include <math.h>
#include <sodium.h>
#include <stdio.h>

#include "proto/encoding.h"
#include "proto/json.h"
#include "text/quantity.h"
#include "text/unicode.h"

enum {
  SIGNATURE_BYTES = crypto_auth_hmacsha256_BYTES,
  // The signer's clock may be ahead of ours.
  NOT_BEFORE_LEEWAY_SECONDS = 60,
};
// As seconds this is the year 5138, and as milliseconds 1973.
#define LATEST_EXPIRY_SECONDS 1e11
#define LARGEST_EXACT_NUMBER 9007199254740991.0

static bool refuse(Failure *failure, const char *cause) {
  return FAIL(failure, ERROR_TICKET_INVALID,
              "This ticket is not valid: %s. Ask the organiser for a new link.", cause);
}

static void sign(const char *bytes, size_t length, const char *secret,
                 uint8_t signature[SIGNATURE_BYTES]) {
  assert(*secret);
  crypto_auth_hmacsha256_state state;
  crypto_auth_hmacsha256_init(&state, (const uint8_t *)secret, strlen(secret));
  crypto_auth_hmacsha256_update(&state, (const uint8_t *)bytes, length);
  crypto_auth_hmacsha256_final(&state, signature);
}

void ticket_sign(Buffer *out, const Ticket *ticket, const char *challenge, const char *secret) {
  static const char header[] = "{\"alg\":\"HS256\",\"typ\":\"JWT\"}";
  Buffer claims = {0};
  json_open_object(&claims, NULL);
  json_text(&claims, "sub", ticket->player);
  if (*ticket->name)
    json_text(&claims, "name", ticket->name);
  json_text(&claims, "challenge", challenge);
  json_integer(&claims, "exp", ticket->expires_ms / 1000);
  if (ticket->extra_ns)
    json_seconds(&claims, "extra_time", ticket->extra_ns);
  json_close_object(&claims);

  size_t start = out->length;
  base64_add(out, header, strlen(header), BASE64_URL);
  buffer_add_byte(out, '.');
  base64_add(out, claims.bytes, claims.length, BASE64_URL);
  uint8_t signature[SIGNATURE_BYTES];
  sign(out->bytes + start, out->length - start, secret, signature);
  buffer_add_byte(out, '.');
  base64_add(out, signature, sizeof signature, BASE64_URL);
  buffer_free(&claims);
}

// Returns the length of the bytes, or 0.
static size_t decode(const char *start, const char *end, void *bytes, size_t capacity) {
  size_t length;
  return sodium_base642bin(bytes, capacity, start, (size_t)(end - start), "= \r\n", &length, NULL,
                           BASE64_URL) == 0
             ? length
             : 0;
}

static cJSON *decode_json(const char *start, const char *end) {
  char text[LIMIT_MESSAGE_BYTES];
  Failure ignored;
  return json_parse(text, decode(start, end, text, sizeof text), &ignored);
}

// The header is read only to refuse it: nothing in a token chooses how it is checked.
static bool check_header(const char *start, const char *end, Failure *failure) {
  cJSON *header = decode_json(start, end);
  const char *algorithm = json_get_text(header, "alg");
  bool valid = algorithm && strcmp(algorithm, "HS256") == 0 &&
               !cJSON_GetObjectItemCaseSensitive(header, "crit");
  const char *cause =
      algorithm ? "it is not signed with plain HS256" : "it is damaged or cut short";
  cJSON_Delete(header);
  return valid || refuse(failure, cause);
}

static bool check_signature(const char *token, const char *last_dot, const char *secret,
                            Failure *failure) {
  uint8_t given[SIGNATURE_BYTES], expected[SIGNATURE_BYTES];
  if (decode(last_dot + 1, last_dot + strlen(last_dot), given, sizeof given) != sizeof given)
    return refuse(failure, "it is damaged or cut short");
  sign(token, (size_t)(last_dot - token), secret, expected);
  return sodium_memcmp(given, expected, sizeof given) == 0 ||
         refuse(failure, "it was changed, or not signed with this server's secret");
}

// NULL if it is missing or null.
static const cJSON *claim(const cJSON *claims, const char *name) {
  const cJSON *value = cJSON_GetObjectItemCaseSensitive(claims, name);
  return cJSON_IsNull(value) ? NULL : value;
}

static bool read_player(const cJSON *claims, Ticket *ticket, Failure *failure) {
  const cJSON *id = claim(claims, claim(claims, "sub") ? "sub" : "player");
  const char *text = cJSON_GetStringValue(id);
  double number = cJSON_GetNumberValue(id);
  if (text && *text && strlen(text) < sizeof ticket->player && unicode_is_valid(text))
    memcpy(ticket->player, text, strlen(text) + 1);
  else if (number == floor(number) && fabs(number) <= LARGEST_EXACT_NUMBER)
    snprintf(ticket->player, sizeof ticket->player, "%.0f", number);
  else
    return refuse(failure, "\"sub\" must name the player, in at most 240 bytes");
  const char *name = json_get_text(claims, "name");
  return !name || !*name || unicode_clean_name(name, ticket->name, failure) ||
         refuse(failure, "its \"name\" is blank or too long");
}

static bool read_extra_time(const cJSON *claims, Ticket *ticket, Failure *failure) {
  const cJSON *extra = claim(claims, "extra_time");
  if (!extra)
    return true;
  ticket->extra_ns = ns_from_seconds(extra->valuedouble);
  bool valid = cJSON_IsString(extra)
                   ? duration_parse(extra->valuestring, &ticket->extra_ns, failure)
                   : cJSON_GetNumberValue(extra) >= 0;
  return (valid && ticket->extra_ns <= LONGEST_EXTRA_NS) ||
         refuse(failure, "\"extra_time\" must be seconds, from 0 to a day");
}

static bool read_dates(const cJSON *claims, int64_t calendar_ms, Ticket *ticket, Failure *failure) {
  double now = (double)calendar_ms / 1000, expires = json_get_number(claims, "exp");
  if (!(expires >= 0 && expires < LATEST_EXPIRY_SECONDS))
    return refuse(failure, "\"exp\" must give its expiry, in seconds since 1970");
  ticket->expires_ms = (int64_t)(expires * 1000);
  if (calendar_ms >= ticket->expires_ms)
    return FAIL(failure, ERROR_TICKET_EXPIRED,
                "This ticket has expired. Get a new one from where you got this link.");
  double wait = claim(claims, "nbf") ? json_get_number(claims, "nbf") - now : 0;
  return wait <= NOT_BEFORE_LEEWAY_SECONDS || refuse(failure, "it is for a later time");
}

static bool check_challenge(const cJSON *claims, const char *challenge, Failure *failure) {
  const char *named = json_get_text(claims, "challenge");
  if (!named)
    return refuse(failure, "it names no \"challenge\"");
  return strcmp(named, challenge) == 0 ||
         FAIL(failure, ERROR_TICKET_WRONG_CHALLENGE,
              "This ticket is for another challenge, not \"%s\". Use the link that came with it.",
              challenge);
}

bool ticket_verify(const char *token, const char *challenge, const char *secret,
                   int64_t calendar_ms, Ticket *ticket, Failure *failure) {
  *ticket = (Ticket){0};
  token += strspn(token, " \r\n");
  const char *first_dot = strchr(token, '.'), *last_dot = strrchr(token, '.');
  if (first_dot == last_dot)
    return refuse(failure, "it is damaged or cut short");
  if (!check_header(token, first_dot, failure) ||
      !check_signature(token, last_dot, secret, failure))
    return false;
  cJSON *claims = decode_json(first_dot + 1, last_dot);
  bool valid = read_player(claims, ticket, failure) && read_extra_time(claims, ticket, failure) &&
               check_challenge(claims, challenge, failure) &&
               read_dates(claims, calendar_ms, ticket, failure);
  cJSON_Delete(claims);
  return valid;
}
