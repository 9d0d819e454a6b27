#include "cli/config_values.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/address.h"
#include "proto/memory.h"
#include "text/calendar.h"
#include "text/file.h"
#include "text/quantity.h"
#include "text/words.h"

#define REFUSE(...) FAIL(failure, ERROR_BAD_CONFIG, __VA_ARGS__)

static bool read_text(const Field *field, const char *text, Failure *failure) {
  (void)failure;
  *(char **)field->at = string_copy(text);
  return true;
}

void value_write_text(Buffer *out, const char *text) {
  const char *quote = !strpbrk(text, ";#") ? "" : strchr(text, '"') ? "'" : "\"";
  buffer_printf(out, "%s%s%s", quote, text, quote);
}

static void write_text(const Field *field, Buffer *out) {
  if (*(char **)field->at)
    value_write_text(out, *(char **)field->at);
}

static bool read_path(const Field *field, const char *text, Failure *failure) {
  (void)failure;
  *(char **)field->at = path_beside(field->config_path ? field->config_path : "", text);
  return true;
}

static bool read_page(const Field *field, const char *text, Failure *failure) {
  char *folder = path_beside(field->config_path ? field->config_path : "", text);
  *(char **)field->at = folder;
  Buffer index = {0};
  buffer_printf(&index, "%s/index.html", folder);
  bool found = access(buffer_text(&index), R_OK) == 0;
  buffer_free(&index);
  return found || REFUSE("there is no folder \"%s\" with an index.html", folder);
}

bool value_read_flag(const char *text, bool *value, Failure *failure) {
  return word_flag(text, value) || REFUSE("\"%.60s\" is neither true nor false", text);
}

static bool read_flag(const Field *field, const char *text, Failure *failure) {
  return value_read_flag(text, field->at, failure);
}

static void write_flag(const Field *field, Buffer *out) {
  buffer_add_text(out, *(bool *)field->at ? "true" : "false");
}

static bool says_unlimited(const Key *key, const char *text) {
  static const char *const words[] = {"unlimited", "infinite", NULL};
  return key->may_be_unlimited && word_index(text, words) >= 0;
}

static const char *or_unlimited(const Key *key) {
  return key->may_be_unlimited ? ", or \"unlimited\"" : "";
}

static bool read_whole(const Field *field, const char *text, Failure *failure) {
  const Key *key = field->key;
  double value = 0;
  if (!says_unlimited(key, text)) {
    if (!whole_parse(text, &value, failure))
      return REFUSE("%s%s", failure->message, or_unlimited(key));
    if (value < (double)key->min || value > (double)key->max)
      return REFUSE("%s is out of range; it may be from %" PRId64 " to %" PRId64 "%s", text,
                    key->min, key->max, or_unlimited(key));
  }
  *(int *)field->at = (int)value;
  return true;
}

static void write_whole(const Field *field, Buffer *out) {
  if (*(int *)field->at)
    buffer_printf(out, "%d", *(int *)field->at);
}

static bool read_duration(const Field *field, const char *text, Failure *failure) {
  const Key *key = field->key;
  int64_t *duration_ns = field->at;
  *duration_ns = NEVER_NS;
  if (says_unlimited(key, text))
    return true;
  if (!duration_parse(text, duration_ns, failure))
    return REFUSE("%s%s", failure->message, or_unlimited(key));
  if (*duration_ns < key->min || *duration_ns > key->max)
    return REFUSE("%s is out of range; it may be from %s to %s%s", text,
                  duration_format(key->min).text, duration_format(key->max).text,
                  or_unlimited(key));
  return true;
}

static void write_duration(const Field *field, Buffer *out) {
  int64_t duration_ns = *(int64_t *)field->at;
  buffer_add_text(out, duration_ns == NEVER_NS ? "unlimited" : duration_format(duration_ns).text);
}

static bool read_word(const Field *field, const char *text, Failure *failure) {
  const char *const *words = field->key->words;
  int index = word_index(text, words);
  if (index >= 0) {
    *(int *)field->at = index;
    return true;
  }
  Nearest nearest = {text};
  Buffer list = {0};
  for (size_t i = 0; words[i]; i++) {
    nearest_offer(&nearest, words[i]);
    buffer_printf(&list, "%s%s", !i ? "" : words[i + 1] ? ", " : " or ", words[i]);
  }
  failure_set(failure, ERROR_BAD_CONFIG, "\"%.60s\" is not %s%s", text, buffer_text(&list),
              nearest.hint);
  buffer_free(&list);
  return false;
}

static void write_word(const Field *field, Buffer *out) {
  buffer_add_text(out, field->key->words[*(int *)field->at]);
}

static bool read_zone(const Field *field, const char *text, Failure *failure) {
  return zone_find(text, field->at, failure);
}

static void write_zone(const Field *field, Buffer *out) {
  buffer_add_text(out, *(char *)field->at ? field->at : "UTC");
}

static bool read_opening(const Field *field, const char *text, Failure *failure) {
  Date date;
  if (!date_parse(text, field->schedule->timezone, &date, failure))
    return false;
  field->schedule->opens_ms = date.instant_ms;
  field->schedule->opens_local_ms = date.local_ms;
  return true;
}

static void write_opening(const Field *field, Buffer *out) {
  if (field->schedule->opens_ms)
    buffer_add_text(out, date_format(field->schedule->opens_local_ms).text);
}

static bool read_date(const Field *field, const char *text, Failure *failure) {
  Date date;
  if (!date_parse(text, field->schedule->timezone, &date, failure))
    return false;
  DateText day = date_format(date.local_ms);
  if (!date.has_time)
    return REFUSE("add the time: %.10s 00:00 is the start of that day, and %.10s 24:00 its end",
                  day.text, day.text);
  *(int64_t *)field->at = date.instant_ms;
  return true;
}

static void write_date(const Field *field, Buffer *out) {
  int64_t instant_ms = *(int64_t *)field->at;
  if (instant_ms)
    buffer_add_text(out, date_format(zone_local_ms(field->schedule->timezone, instant_ms)).text);
}

static bool read_address(const Field *field, const char *text, Failure *failure) {
  const char *port = address_port(text);
  if (!port || port == text + 1 || strpbrk(text, " /"))
    return REFUSE("\"%.60s\" is not HOST:PORT, like 127.0.0.1:7400 or [::]:7400", text);
  return read_text(field, text, failure);
}

// What follows http:// or https://, or NULL if `text` is no such URL.
static const char *web_host(const char *text) {
  size_t scheme = strncasecmp(text, "https://", 8) == 0 ? 8 : 7;
  bool is_web = scheme == 8 || strncasecmp(text, "http://", 7) == 0;
  return is_web && !strchr("/?#", text[scheme]) && !strpbrk(text, " \t") ? text + scheme : NULL;
}

static bool read_url(const Field *field, const char *text, Failure *failure) {
  if (!web_host(text))
    return REFUSE("this must be a URL that starts with https:// or http:// and has no spaces");
  return read_text(field, text, failure);
}

static bool read_base_url(const Field *field, const char *text, Failure *failure) {
  if (!read_url(field, text, failure))
    return false;
  char *url = *(char **)field->at;
  for (size_t length = strlen(url); url[length - 1] == '/';)
    url[--length] = '\0';
  return true;
}

static bool read_database(const Field *field, const char *text, Failure *failure) {
  if (strncmp(text, "postgresql://", 13) != 0 && strncmp(text, "postgres://", 11) != 0)
    return REFUSE("this must be a URL that starts with postgresql://; leave it out for SQLite");
  return read_text(field, text, failure);
}

// Only the scheme and host: the rest may hold a password.
static void write_private_url(const Field *field, Buffer *out) {
  const char *url = *(char **)field->at;
  if (!url)
    return;
  const char *host = strstr(url, "://") + 3;
  buffer_add(out, url, (size_t)(host - url));
  if (strchr(host, '@') && strchr(host, '@') < host + strcspn(host, "/"))
    host = strrchr(host, '@') + 1;
  buffer_printf(out, "%.*s/...", (int)strcspn(host, "/?#"), host);
}

static bool read_list(const Field *field, const char *text, bool (*tidy)(char *, Failure *),
                      Failure *failure) {
  TextList *list = field->at;
  while (*(text += strspn(text, ", \t"))) {
    size_t length = strcspn(text, ", \t");
    list->items = memory_resize(list->items, (list->count + 1) * sizeof *list->items);
    list->items[list->count] = memory_copy(text, length);
    if (!tidy(list->items[list->count++], failure))
      return false;
    text += length;
  }
  return true;
}

static void write_list(const Field *field, Buffer *out) {
  const TextList *list = field->at;
  for (size_t i = 0; i < list->count; i++)
    buffer_printf(out, "%s%s", i ? ", " : "", list->items[i]);
}

// Spells it as a browser's Origin header does.
static bool tidy_origin(char *origin, Failure *failure) {
  if (strcmp(origin, "*") == 0)
    return true;
  const char *host = web_host(origin);
  char *end = host ? origin + (host - origin) + strcspn(host, "/?#*@;'\"") : NULL;
  if (!end || (*end && strcmp(end, "/") != 0))
    return REFUSE("\"%.100s\" is not an origin, like https://example.org with no path, or *",
                  origin);
  *end = '\0';
  for (char *letter = origin; *letter; letter++)
    *letter = (char)tolower((unsigned char)*letter);
  char *port = strrchr(origin, ':');
  if (strcmp(port, origin[4] == 's' ? ":443" : ":80") == 0)
    *port = '\0';
  return true;
}

static bool tidy_proxy(char *proxy, Failure *failure) {
  return address_is_range(proxy) ||
         REFUSE("\"%.60s\" is not an address like 10.0.0.1 or 10.0.0.0/8", proxy);
}

static bool read_origins(const Field *field, const char *text, Failure *failure) {
  return read_list(field, text, tidy_origin, failure);
}

static bool read_proxies(const Field *field, const char *text, Failure *failure) {
  return read_list(field, text, tidy_proxy, failure);
}

const ValueKind text_value = {read_text, write_text};
const ValueKind path_value = {read_path, write_text};
const ValueKind page_value = {read_page, write_text};
const ValueKind flag_value = {read_flag, write_flag};
const ValueKind whole_value = {read_whole, write_whole};
const ValueKind duration_value = {read_duration, write_duration};
const ValueKind word_value = {read_word, write_word};
const ValueKind zone_value = {read_zone, write_zone};
const ValueKind opening_value = {read_opening, write_opening};
const ValueKind date_value = {read_date, write_date};
const ValueKind address_value = {read_address, write_text};
const ValueKind url_value = {read_base_url, write_text};
const ValueKind private_url_value = {read_url, write_private_url};
const ValueKind database_value = {read_database, write_private_url};
const ValueKind origins_value = {read_origins, write_list};
const ValueKind proxies_value = {read_proxies, write_list};
