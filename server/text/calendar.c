#include "text/calendar.h"

#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unicode/ucal.h>
#include <unicode/ustring.h>

#include "proto/memory.h"
#include "text/file.h"
#include "text/words.h"

enum { FIRST_YEAR = 1971, LAST_YEAR = 9999 };

// ICU also knows abbreviations, with surprises: BST is Bangladesh, and EST has no summer time.
static bool is_safe_zone(const char *name) {
  static const char *const short_names[] = {"UTC", "GMT", "CET", NULL};
  return strlen(name) < ZONE_NAME_BYTES && (strlen(name) > 3 || word_index(name, short_names) >= 0);
}

bool zone_find(const char *text, char name[ZONE_NAME_BYTES], Failure *failure) {
  UErrorCode status = U_ZERO_ERROR;
  UEnumeration *zones = ucal_openTimeZones(&status);
  Nearest nearest = {text};
  const char *zone;
  while ((zone = uenum_next(zones, NULL, &status))) {
    // The sign in Etc/GMT-1 is no mere punctuation.
    bool same = strpbrk(zone, "0123456789") ? strcasecmp(text, zone) == 0 : same_word(text, zone);
    if (same && is_safe_zone(zone))
      break;
    if (strchr(zone, '/') && strlen(text) > 4 && !strpbrk(text, "0123456789"))
      nearest_offer_as(&nearest, strchr(text, '/') ? zone : path_base(zone), zone);
  }
  if (zone)
    snprintf(name, ZONE_NAME_BYTES, "%s", zone);
  uenum_close(zones);
  return zone ||
         FAIL(failure, ERROR_BAD_FIELD,
              "\"%.60s\" is not a time zone such as America/New_York or UTC%s", text, nearest.hint);
}

static UCalendar *open_calendar(const char *zone, UErrorCode *status) {
  UChar name[ZONE_NAME_BYTES];
  u_uastrcpy(name, zone);
  return ucal_open(name, -1, "en_US", UCAL_GREGORIAN, status);
}

static struct tm fields_of(int64_t local_ms) {
  time_t seconds = local_ms / 1000;
  struct tm fields;
  gmtime_r(&seconds, &fields);
  return fields;
}

int64_t zone_local_ms(const char *zone, int64_t instant_ms) {
  if (!*zone)
    return instant_ms;
  UErrorCode status = U_ZERO_ERROR;
  UCalendar *calendar = open_calendar(zone, &status);
  ucal_setMillis(calendar, (UDate)instant_ms, &status);
  int64_t offset_ms = ucal_get(calendar, UCAL_ZONE_OFFSET, &status);
  offset_ms += ucal_get(calendar, UCAL_DST_OFFSET, &status);
  ucal_close(calendar);
  assert(U_SUCCESS(status));
  return instant_ms + offset_ms;
}

int64_t zone_instant_ms(const char *zone, int64_t local_ms) {
  if (!*zone)
    return local_ms;
  UErrorCode status = U_ZERO_ERROR;
  UCalendar *calendar = open_calendar(zone, &status);
  ucal_setAttribute(calendar, UCAL_REPEATED_WALL_TIME, UCAL_WALLTIME_FIRST);
  ucal_setAttribute(calendar, UCAL_SKIPPED_WALL_TIME, UCAL_WALLTIME_NEXT_VALID);
  struct tm at = fields_of(local_ms);
  ucal_clear(calendar);
  ucal_setDateTime(calendar, at.tm_year + 1900, at.tm_mon, at.tm_mday, at.tm_hour, at.tm_min,
                   at.tm_sec, &status);
  int64_t instant_ms = (int64_t)ucal_getMillis(calendar, &status) + local_ms % 1000;
  ucal_close(calendar);
  assert(U_SUCCESS(status));
  return instant_ms;
}

DateText date_format(int64_t local_ms) {
  struct tm fields = fields_of(local_ms);
  DateText out;
  strftime(out.text, sizeof out.text, fields.tm_sec ? "%F %T" : "%F %R", &fields);
  return out;
}

DateText date_format_iso(int64_t instant_ms) {
  struct tm fields = fields_of(instant_ms);
  DateText out;
  size_t length = strftime(out.text, sizeof out.text, "%FT%T", &fields);
  snprintf(out.text + length, sizeof out.text - length, ".%03uZ", (unsigned)(instant_ms % 1000));
  return out;
}

// Reads a day in one of the spellings below. Returns what follows it, or NULL.
static const char *read_day(const char *text, const char *format, int64_t *day_ms) {
  struct tm fields = {0};
  const char *rest = strptime(text, format, &fields);
  int day = fields.tm_mday, year = fields.tm_year + 1900;
  if (!rest || isdigit((uint8_t)*rest) || year < FIRST_YEAR || year >= LAST_YEAR)
    return NULL;
  int64_t found_ms = timegm(&fields) * INT64_C(1000);
  if (fields.tm_mday != day) // such as 30 February
    return NULL;
  *day_ms = found_ms;
  return rest;
}

static const char *const day_formats[] = {
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y",  "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y",
    "%m-%d-%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y", "%d %b, %Y"};

// Longest first, since the first that fits is taken.
static const char *const time_formats[] = {"%I:%M:%S %p", "%I:%M %p", "%I %p", "%H:%M:%S", "%H:%M"};

static const char *read_time(const char *text, int64_t *since_midnight_ms) {
  if (strncmp(text, "24:00", 5) == 0) {
    *since_midnight_ms = DAY_MS;
    return text + (strncmp(text + 5, ":00", 3) == 0 ? 8 : 5);
  }
  for (size_t i = 0; i < COUNT_OF(time_formats); i++) {
    struct tm fields = {0};
    const char *rest = strptime(text, time_formats[i], &fields);
    if (!rest)
      continue;
    *since_midnight_ms = ((fields.tm_hour * 60 + fields.tm_min) * 60 + fields.tm_sec) * 1000;
    if (*rest == '.') {
      for (int worth_ms = 100; isdigit((uint8_t) * ++rest); worth_ms /= 10)
        *since_midnight_ms += (*rest - '0') * worth_ms;
    }
    return rest;
  }
  return NULL;
}

// Reads what follows the day: nothing, or a time and perhaps an offset.
static bool read_moment(const char *text, const char *zone, int64_t day_ms, Date *date) {
  int64_t since_midnight_ms = 0;
  date->has_time = *text;
  text += strspn(text, " ,Tt");
  text += strncasecmp(text, "at ", 3) == 0 ? 3 : 0;
  if (date->has_time && !(text = read_time(text, &since_midnight_ms)))
    return false;
  date->local_ms = day_ms + since_midnight_ms;
  if (!*text) {
    date->instant_ms = zone_instant_ms(zone, date->local_ms);
    return true;
  }
  struct tm fields = {0};
  if (!same_word(text, "UTC") && !same_word(text, "GMT") &&
      (!(text = strptime(text, " %z", &fields)) || *text))
    return false;
  date->instant_ms = date->local_ms - fields.tm_gmtoff * 1000;
  date->local_ms = zone_local_ms(zone, date->instant_ms);
  return true;
}

bool date_parse(const char *text, const char *zone, Date *date, Failure *failure) {
  const char *rest = NULL;
  int64_t day_ms = 0;
  for (size_t i = 0; i < COUNT_OF(day_formats); i++) {
    int64_t other_ms;
    const char *after = read_day(text, day_formats[i], &other_ms);
    if (!after)
      continue;
    if (rest && other_ms != day_ms)
      return FAIL(failure, ERROR_BAD_FIELD,
                  "\"%.60s\" is ambiguous; write %.10s%.30s or %.10s%.30s", text,
                  date_format(day_ms).text, rest, date_format(other_ms).text, rest);
    rest = after;
    day_ms = other_ms;
  }
  if (!rest || !read_moment(rest, zone, day_ms, date))
    return FAIL(failure, ERROR_BAD_FIELD,
                "\"%.60s\" is not a date and time; write it like 2027-03-01 09:00", text);
  return true;
}
