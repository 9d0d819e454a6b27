#include "net/host_fields.h"

#include <math.h>
#include <stdio.h>

#include "text/calendar.h"
#include "text/quantity.h"
#include "text/words.h"

enum { MOST_ROWS = 10000 };

static bool read_id(const char *text, Id *id, Failure *failure) {
  *id = id_parse(text);
  return *id || FAIL(failure, ERROR_BAD_FIELD, "an id is 16 hexadecimal digits");
}

// A number comes as `text`, or else as `number` from JSON.
static bool read_number(const char *text, double *number, double least, double most, bool whole,
                        Failure *failure) {
  if (text && !number_parse(text, number, failure))
    return false;
  return (*number >= least && *number <= most && (!whole || *number == floor(*number))) ||
         FAIL(failure, ERROR_BAD_FIELD, "it must be a %snumber from %.15g to %.15g",
              whole ? "whole " : "", least, most);
}

static bool read_count(const char *text, double number, double most, int64_t *count,
                       Failure *failure) {
  if (!read_number(text, &number, 1, most, true, failure))
    return false;
  *count = (int64_t)number;
  return true;
}

static bool read_seconds(const char *text, double *seconds, Failure *failure) {
  int64_t duration_ns;
  if (text && !duration_parse(text, &duration_ns, failure))
    return false;
  if (text)
    *seconds = seconds_from_ns(duration_ns);
  return read_number(NULL, seconds, 0.001, LIMIT_ROUND_HOURS * 3600, false, failure);
}

static bool read_window(const char *text, Failure *failure) {
  Date date;
  if (text && (!*text || (strlen(text) == 10 && date_parse(text, "", &date, failure) &&
                          strncmp(date_format(date.local_ms).text, text, 10) == 0)))
    return true;
  return FAIL(failure, ERROR_BAD_FIELD, "it is the date on which it opens, such as 2027-03-01");
}

static bool read_value(HostCall *call, HostField field, double number, Failure *failure) {
  const char *text = call->texts[field];
  switch (field) {
  case FIELD_SESSION:
    return read_id(text, &call->session, failure);
  case FIELD_HEAT:
    return read_id(text, &call->heat, failure);
  case FIELD_ATTEMPT:
    return read_id(text, &call->attempt, failure);
  case FIELD_WINDOW:
    return read_window(text, failure);
  case FIELD_SECONDS:
    call->value = number;
    return read_seconds(text, &call->value, failure);
  case FIELD_VALUE:
    call->value = number;
    return read_number(text, &call->value, 0, LIMIT_SCALE, false, failure);
  case FIELD_LIMIT:
    return read_count(text, number, MOST_ROWS, &call->limit, failure);
  case FIELD_BEFORE:
    return read_count(text, number, 9e15, &call->before, failure);
  default:
    return (text && *text && strlen(text) <= LIMIT_PLAYER_ID_BYTES) ||
           FAIL(failure, ERROR_BAD_FIELD, "it must be text of 1 to %d bytes",
                LIMIT_PLAYER_ID_BYTES);
  }
}

// A mistyped or repeated field could widen a command or turn it on someone else.
static bool check_members(const cJSON *body, Failure *failure) {
  if (body && !cJSON_IsObject(body))
    return FAIL(failure, ERROR_MALFORMED, "the body must be a JSON object");
  for (const cJSON *member = body ? body->child : NULL; member; member = member->next) {
    Nearest nearest = {member->string};
    bool known = false;
    for (int field = 0; field < FIELD_COUNT; field++) {
      known |= strcmp(member->string, host_field_names[field]) == 0;
      nearest_offer(&nearest, host_field_names[field]);
    }
    if (!known)
      return FAIL(failure, ERROR_BAD_FIELD, "there is no field \"%.40s\"%s", member->string,
                  nearest.hint);
    if (cJSON_GetObjectItemCaseSensitive(body, member->string) != member)
      return FAIL(failure, ERROR_BAD_FIELD, "%s is given twice", member->string);
  }
  return true;
}

bool host_read_fields(HostCall *call, Failure *failure) {
  const cJSON *body = request_json(call->request);
  if (!check_members(body, failure))
    return false;
  for (int field = 0; field < FIELD_COUNT; field++) {
    const char *name = host_field_names[field];
    const cJSON *member = cJSON_GetObjectItemCaseSensitive(body, name);
    call->texts[field] = member ? cJSON_GetStringValue(member) : request_query(call->request, name);
    if (!member && !call->texts[field])
      continue;
    call->given |= FIELD_BIT(field);
    if (!read_value(call, (HostField)field, cJSON_GetNumberValue(member), failure))
      return FAIL(failure, ERROR_BAD_FIELD, "%s: %s", name, failure->message);
  }
  if (call->texts[FIELD_PLAYER])
    snprintf(call->player, sizeof call->player, "%s", call->texts[FIELD_PLAYER]);
  if (call->texts[FIELD_WINDOW] && !call->texts[FIELD_CHALLENGE])
    return FAIL(failure, ERROR_BAD_FIELD, "a window needs its challenge");
  return host_action_accepts(call->action, call->given, "", failure);
}
