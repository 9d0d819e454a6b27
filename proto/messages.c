#include "proto/messages.h"

#include <math.h>

#include "proto/limits.h"
#include "proto/memory.h"

typedef enum { TEXT, ID, COUNT, ORDINAL, INTEGER, NUMBER, SECONDS, FLAG, ANY } FieldKind;

static const char *const expectations[] = {
    [TEXT] = "text",
    [ID] = "an id of 16 hexadecimal digits",
    [COUNT] = "a whole number from 0",
    [ORDINAL] = "a whole number from 1",
    [INTEGER] = "a whole number",
    [NUMBER] = "a number",
    [SECONDS] = "a number of seconds",
    [FLAG] = "true or false",
    [ANY] = "present",
};

typedef struct {
  const char *key;
  FieldKind kind;
  size_t offset;
  bool required;
} Field;

#define MUST(key, kind, member)                                                                    \
  { key, kind, offsetof(Message, member), true }
#define MAY(key, kind, member)                                                                     \
  { key, kind, offsetof(Message, member), false }
#define FIELDS(...) ((const Field[]){__VA_ARGS__, {0}})
#define NO_FIELDS ((const Field[]){{0}})
#define CLOCK_FIELDS                                                                               \
  MUST("simulationSeconds", SECONDS, simulation_ns), MUST("activeSeconds", SECONDS, active_ns),    \
      MUST("wallSeconds", SECONDS, wall_ns), MUST("droppedSeconds", SECONDS, dropped_ns),          \
      MUST("outageSeconds", SECONDS, outage_ns), MUST("deadline", TEXT, deadline),                 \
      MUST("deadlineRemaining", SECONDS, deadline_remaining_ns)

static const struct {
  const char *name;
  const Field *fields;
} types[MESSAGE_TYPE_COUNT] = {
    [MESSAGE_JOIN] = {"join", FIELDS(MUST("challenge", TEXT, challenge), MAY("name", TEXT, name),
                                     MAY("ticket", TEXT, ticket), MAY("code", TEXT, code),
                                     MAY("guest", TEXT, guest), MAY("lobby", TEXT, lobby),
                                     MAY("plain", FLAG, plain))},
    [MESSAGE_REJOIN] = {"rejoin", FIELDS(MUST("token", TEXT, token), MAY("plain", FLAG, plain))},
    [MESSAGE_WATCH] = {"watch", FIELDS(MAY("session", ID, session), MAY("heat", ID, heat),
                                       MAY("key", TEXT, key))},
    [MESSAGE_INPUT] = {"input", FIELDS(MUST("seq", ORDINAL, seq), MUST("round", ORDINAL, round),
                                       MUST("data", ANY, data), MAY("at", SECONDS, predicted_ns))},
    [MESSAGE_PAUSE] = {"pause", NO_FIELDS},
    [MESSAGE_RESUME] = {"resume", NO_FIELDS},
    [MESSAGE_RESTART] = {"restart", NO_FIELDS},
    [MESSAGE_SCALE] = {"scale", FIELDS(MUST("value", NUMBER, value))},
    [MESSAGE_PING] = {"ping", FIELDS(MAY("id", ANY, id))},
    [MESSAGE_JOINED] = {"joined",
                        FIELDS(MUST("session", ID, session), MUST("token", TEXT, token),
                               MUST("round", ORDINAL, round), MUST("seq", COUNT, seq),
                               MUST("attempt", ID, attempt), MUST("challenge", TEXT, challenge),
                               MUST("game", TEXT, game), MUST("name", TEXT, name),
                               MUST("ranked", FLAG, ranked), MUST("seedHash", TEXT, seed_hash),
                               MUST("seat", COUNT, seat), MUST("seats", ORDINAL, seats),
                               MAY("names", ANY, names), MAY("heat", ID, heat),
                               MAY("startsIn", SECONDS, starts_in_ns))},
    [MESSAGE_STATE] = {"state", FIELDS(MUST("view", ANY, view), MAY("full", FLAG, full),
                                       MUST("seq", COUNT, seq), MUST("stored", COUNT, stored),
                                       MAY("missedBy", SECONDS, missed_by_ns))},
    [MESSAGE_CLOCK] = {"clock", FIELDS(CLOCK_FIELDS, MUST("unscaledSeconds", SECONDS, unscaled_ns),
                                       MUST("pauseRemaining", SECONDS, pause_remaining_ns),
                                       MUST("paused", FLAG, paused), MUST("scale", NUMBER, scale),
                                       MAY("holders", ANY, holders), MAY("ended", FLAG, ended),
                                       MAY("closesIn", SECONDS, closes_in_ns),
                                       MAY("startsIn", SECONDS, starts_in_ns), MAY("id", ANY, id))},
    [MESSAGE_RESULT] = {"result",
                        FIELDS(MUST("attempt", ID, attempt), MUST("round", ORDINAL, round),
                               MUST("seat", COUNT, seat), MUST("outcome", TEXT, outcome),
                               MUST("score", INTEGER, score), CLOCK_FIELDS,
                               MUST("seconds", SECONDS, ranking_ns),
                               MUST("rawSeconds", SECONDS, raw_ns),
                               MUST("lagCreditSeconds", SECONDS, lag_credit_ns),
                               MAY("rank", ORDINAL, rank), MAY("message", TEXT, message))},
    [MESSAGE_ERROR] = {"error",
                       FIELDS(MUST("code", TEXT, code), MUST("message", TEXT, message),
                              MAY("seq", ORDINAL, seq), MAY("retryAfter", SECONDS, retry_after_ns),
                              MAY("node", TEXT, node))},
    [MESSAGE_LOBBY] = {"lobby",
                       FIELDS(MUST("lobby", TEXT, lobby), MUST("challenge", TEXT, challenge),
                              MUST("players", COUNT, players), MUST("capacity", ORDINAL, capacity),
                              MUST("names", ANY, names), MAY("heat", ID, heat),
                              MAY("startsIn", SECONDS, starts_in_ns))},
    [MESSAGE_STANDINGS] = {"standings",
                           FIELDS(MUST("heat", ID, heat), MUST("players", COUNT, players),
                                  MUST("entries", ANY, entries), MAY("you", ANY, you),
                                  MAY("final", FLAG, final))},
    [MESSAGE_WATCHING] = {"watching",
                          FIELDS(MUST("challenge", TEXT, challenge), MUST("game", TEXT, game),
                                 MAY("session", ID, session), MAY("heat", ID, heat),
                                 MAY("round", ORDINAL, round), MAY("names", ANY, names),
                                 MUST("delay", SECONDS, delay_ns))},
};

const char *message_type_name(MessageType type) {
  return types[type].name;
}

static bool read_whole(int64_t *target, const cJSON *value, double least) {
  const double exact_limit = 9007199254740991;
  double number = cJSON_GetNumberValue(value);
  if (!(number >= least && fabs(number) <= exact_limit) || number != floor(number))
    return false;
  *target = (int64_t)number;
  return true;
}

static bool read_field(void *target, FieldKind kind, const cJSON *value) {
  switch (kind) {
  case TEXT:
    *(const char **)target = cJSON_GetStringValue(value);
    return cJSON_IsString(value);
  case ID:
    return (*(Id *)target = id_parse(cJSON_GetStringValue(value))) != 0;
  case COUNT:
    return read_whole(target, value, 0);
  case ORDINAL:
    return read_whole(target, value, 1);
  case INTEGER:
    return read_whole(target, value, -INFINITY);
  case NUMBER:
    // JSON.stringify writes NaN and infinity as null.
    *(double *)target = cJSON_GetNumberValue(value);
    return cJSON_IsNumber(value) || cJSON_IsNull(value);
  case SECONDS:
    *(int64_t *)target =
        cJSON_IsNull(value) ? NEVER_NS : ns_from_seconds(cJSON_GetNumberValue(value));
    return cJSON_IsNumber(value) || cJSON_IsNull(value);
  case FLAG:
    *(bool *)target = cJSON_IsTrue(value);
    return cJSON_IsBool(value);
  case ANY:
    ((JsonField *)target)->tree = value;
    return value != NULL;
  }
  return false;
}

static bool read_fields(Message *message, Failure *failure) {
  for (const Field *field = types[message->type].fields; field->key; field++) {
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(message->parsed, field->key);
    if (!field->required && (!value || cJSON_IsNull(value)))
      continue;
    if (!read_field((char *)message + field->offset, field->kind, value))
      return FAIL(failure, ERROR_BAD_FIELD, "in \"%s\", \"%s\" must be %s",
                  types[message->type].name, field->key, expectations[field->kind]);
  }
  return true;
}

static bool read_type(Message *message, Sender sender, Failure *failure) {
  const char *name = json_get_text(message->parsed, "type");
  if (!name)
    return FAIL(failure, ERROR_MALFORMED, "a message is a JSON object with a text \"type\"");
  MessageType end = sender == FROM_CLIENT ? MESSAGE_JOINED : MESSAGE_TYPE_COUNT;
  for (message->type = sender == FROM_CLIENT ? MESSAGE_JOIN : MESSAGE_JOINED; message->type < end;
       message->type++) {
    if (strcmp(types[message->type].name, name) == 0)
      return true;
  }
  return FAIL(failure, ERROR_UNKNOWN_TYPE, "there is no message of type \"%.40s\"", name);
}

bool message_read(Message *message, Sender sender, const char *text, size_t length,
                  Failure *failure) {
  if (sender == FROM_CLIENT && length > LIMIT_MESSAGE_BYTES)
    return FAIL(failure, ERROR_TOO_LARGE, "a message may have at most %d bytes",
                LIMIT_MESSAGE_BYTES);
  *message = (Message){.parsed = json_parse(text, length, failure)};
  if (message->parsed && read_type(message, sender, failure) && read_fields(message, failure))
    return true;
  message_free(message);
  return false;
}

void message_free(Message *message) {
  cJSON_Delete(message->parsed);
  message->parsed = NULL;
}

static bool is_set(const void *source, FieldKind kind) {
  switch (kind) {
  case TEXT:
    return *(const char *const *)source != NULL;
  case NUMBER:
    return *(const double *)source != 0;
  case FLAG:
    return *(const bool *)source;
  case ANY:
    return ((const JsonField *)source)->text || ((const JsonField *)source)->tree;
  default:
    return *(const int64_t *)source != 0;
  }
}

static void write_field(Buffer *out, const char *key, FieldKind kind, const void *source) {
  const JsonField *json = source;
  switch (kind) {
  case TEXT:
    json_text(out, key, *(const char *const *)source);
    break;
  case ID:
    json_text(out, key, id_format(*(const Id *)source).text);
    break;
  case NUMBER:
    json_number(out, key, *(const double *)source);
    break;
  case SECONDS:
    if (*(const int64_t *)source >= NEVER_NS)
      json_null(out, key);
    else
      json_seconds(out, key, *(const int64_t *)source);
    break;
  case FLAG:
    json_bool(out, key, *(const bool *)source);
    break;
  case ANY:
    if (json->text)
      json_raw(out, key, json->text, json->length);
    else
      json_tree(out, key, json->tree);
    break;
  default:
    json_integer(out, key, *(const int64_t *)source);
  }
}

void message_write(Buffer *out, const Message *message) {
  json_open_object(out, NULL);
  json_text(out, "type", types[message->type].name);
  for (const Field *field = types[message->type].fields; field->key; field++) {
    const void *source = (const char *)message + field->offset;
    if (field->required || is_set(source, field->kind))
      write_field(out, field->key, field->kind, source);
  }
  json_close_object(out);
}
