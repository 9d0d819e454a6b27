#include "text/quantity.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "proto/memory.h"

#define DIGITS "0123456789"

static const struct {
  int64_t ns;
  const char *names[5];
} units[] = {
    {7 * 86400 * SECOND_NS, {"w", "week"}},  {86400 * SECOND_NS, {"d", "day"}},
    {3600 * SECOND_NS, {"h", "hr", "hour"}}, {60 * SECOND_NS, {"m", "min", "minute"}},
    {SECOND_NS, {"s", "sec", "second"}},     {MILLISECOND_NS, {"ms", "msec", "millisecond"}},
};

// Whether `text` starts like 1,500 with this separator.
static bool may_group_thousands(const char *text, char separator) {
  size_t whole = strspn(text, DIGITS);
  return whole >= 1 && whole <= 3 && *text != '0' && text[whole] == separator &&
         strspn(text + whole + 1, DIGITS) == 3;
}

// Reads digits with a decimal point or comma. Returns what follows, or NULL.
static const char *read_decimal(const char *text, double *value) {
  char digits[40];
  size_t whole = strspn(text, DIGITS), length = whole;
  bool fraction = (text[whole] == '.' || text[whole] == ',') && isdigit((uint8_t)text[whole + 1]);
  if (fraction)
    length += 1 + strspn(text + whole + 1, DIGITS);
  if (!length || length >= sizeof digits || may_group_thousands(text, ','))
    return NULL;
  memcpy(digits, text, length);
  digits[length] = '\0';
  if (fraction)
    digits[whole] = '.';
  *value = strtod(digits, NULL);
  return text + length;
}

bool number_parse(const char *text, double *value, Failure *failure) {
  const char *end = read_decimal(text + (*text == '-' || *text == '+'), value);
  if (!end || *end)
    return FAIL(failure, ERROR_BAD_FIELD,
                "\"%.60s\" is not a plain number; write it like 1500 or 1.5", text);
  if (*text == '-')
    *value = 0 - *value;
  return true;
}

bool whole_parse(const char *text, double *value, Failure *failure) {
  if (!number_parse(text, value, failure) || *value != floor(*value) ||
      may_group_thousands(text, '.'))
    return FAIL(failure, ERROR_BAD_FIELD,
                "\"%.60s\" is not a whole number; write digits only, like 1500", text);
  return true;
}

static int64_t unit_ns(const char *word, size_t length) {
  for (size_t i = 0; i < COUNT_OF(units); i++) {
    for (const char *const *name = units[i].names; *name; name++) {
      size_t size = strlen(*name);
      bool plural = size > 1 && length == size + 1 && tolower((uint8_t)word[size]) == 's';
      if ((length == size || plural) && strncasecmp(word, *name, size) == 0)
        return units[i].ns;
    }
  }
  return 0;
}

// Amounts with units, largest first.
static bool read_terms(const char *text, double *seconds) {
  int64_t previous_ns = NEVER_NS;
  *seconds = 0;
  do {
    double amount;
    const char *unit = read_decimal(text, &amount);
    if (!unit)
      return false;
    unit += strspn(unit, " ");
    for (text = unit; isalpha((uint8_t)*text);)
      text++;
    int64_t size_ns = unit_ns(unit, (size_t)(text - unit));
    if (!size_ns || size_ns >= previous_ns)
      return false;
    previous_ns = size_ns;
    *seconds += amount * seconds_from_ns(size_ns);
    text += strspn(text, " ,");
    text += strncasecmp(text, "and ", 4) == 0 ? 4 : 0;
  } while (*text);
  return true;
}

// Up to three parts between colons, as so many of the last. Returns how many, or 0.
static int read_clock(const char *text, double *total) {
  *total = 0;
  for (int parts = 1; parts <= 3; parts++) {
    double part;
    text = read_decimal(text, &part);
    if (!text || (parts > 1 && part >= 60) || (*text && *text != ':'))
      break;
    *total = *total * 60 + part;
    if (!*text++)
      return parts;
  }
  return 0;
}

bool duration_parse(const char *text, int64_t *duration_ns, Failure *failure) {
  double seconds;
  int parts = read_clock(text, &seconds);
  if (parts == 2)
    return FAIL(failure, ERROR_BAD_FIELD, "\"%.60s\" is ambiguous; write %s or %s", text,
                duration_format(ns_from_seconds(seconds)).text,
                duration_format(ns_from_seconds(seconds * 60)).text);
  if (!parts && !read_terms(strncasecmp(text, "PT", 2) == 0 ? text + 2 : text, &seconds))
    return FAIL(failure, ERROR_BAD_FIELD,
                "\"%.60s\" is not a duration; write it like 75s, 1m 15s or 250ms", text);
  *duration_ns = ns_from_seconds(seconds);
  return true;
}

DurationText duration_format(int64_t duration_ns) {
  DurationText out = {"0s"};
  char *end = out.text, *limit = out.text + sizeof out.text;
  for (size_t i = 1; i < COUNT_OF(units); i++) {
    const char *space = end > out.text ? " " : "";
    if (units[i].ns == MILLISECOND_NS && duration_ns % MILLISECOND_NS)
      snprintf(end, (size_t)(limit - end), "%s%.6fms", space, (double)duration_ns / 1e6);
    else if (duration_ns >= units[i].ns)
      end += snprintf(end, (size_t)(limit - end), "%s%" PRId64 "%s", space,
                      duration_ns / units[i].ns, units[i].names[0]);
    duration_ns %= units[i].ns;
  }
  return out;
}
