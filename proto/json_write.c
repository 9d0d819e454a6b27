#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unicode/utf8.h>

#include "proto/json.h"

static void add_quoted(Buffer *out, const char *text, size_t length) {
  buffer_add_byte(out, '"');
  size_t plain_from = 0, i = 0;
  while (i < length) {
    size_t start = i;
    UChar32 c;
    U8_NEXT((const uint8_t *)text, i, length, c);
    if (c >= ' ' && c != '"' && c != '\\')
      continue;
    buffer_add(out, text + plain_from, start - plain_from);
    plain_from = i;
    if (c < 0)
      buffer_add_text(out, "\xef\xbf\xbd");
    else if (c == '\n')
      buffer_add_text(out, "\\n");
    else if (c < ' ')
      buffer_printf(out, "\\u%04x", (unsigned)c);
    else
      buffer_add(out, (char[]){'\\', (char)c}, 2);
  }
  buffer_add(out, text + plain_from, length - plain_from);
  buffer_add_byte(out, '"');
}

static void begin_value(Buffer *out, const char *key) {
  char last = out->length ? out->bytes[out->length - 1] : '\n';
  if (last != '{' && last != '[' && last != ':' && last != '\n')
    buffer_add_byte(out, ',');
  if (key) {
    add_quoted(out, key, strlen(key));
    buffer_add_byte(out, ':');
  }
}

// Writes value / 10^decimals, without trailing zeros.
static void add_decimal(Buffer *out, int64_t value, int decimals) {
  uint64_t digits = value < 0 ? -(uint64_t)value : (uint64_t)value;
  for (; decimals > 0 && digits % 10 == 0; decimals--)
    digits /= 10;
  char text[24];
  char *end = text + sizeof text, *start = end;
  do {
    *--start = (char)('0' + digits % 10);
    digits /= 10;
    if (--decimals == 0)
      *--start = '.';
  } while (digits || decimals >= 0);
  if (value < 0)
    *--start = '-';
  buffer_add(out, start, (size_t)(end - start));
}

void json_raw(Buffer *out, const char *key, const char *json, size_t length) {
  begin_value(out, key);
  buffer_add(out, json, length);
}

void json_open_object(Buffer *out, const char *key) {
  json_raw(out, key, "{", 1);
}

void json_close_object(Buffer *out) {
  buffer_add_byte(out, '}');
}

void json_open_array(Buffer *out, const char *key) {
  json_raw(out, key, "[", 1);
}

void json_close_array(Buffer *out) {
  buffer_add_byte(out, ']');
}

void json_null(Buffer *out, const char *key) {
  json_raw(out, key, "null", 4);
}

void json_bool(Buffer *out, const char *key, bool value) {
  json_raw(out, key, value ? "true" : "false", value ? 4 : 5);
}

void json_integer(Buffer *out, const char *key, int64_t value) {
  begin_value(out, key);
  add_decimal(out, value, 0);
}

void json_seconds(Buffer *out, const char *key, int64_t duration_ns) {
  begin_value(out, key);
  add_decimal(out, (duration_ns + (duration_ns < 0 ? -500 : 500)) / 1000, 6);
}

void json_number(Buffer *out, const char *key, double value) {
  if (!isfinite(value)) {
    json_null(out, key);
    return;
  }
  begin_value(out, key);
  // Nearly every number in a view has at most six decimals, and printf is ten times slower.
  int64_t millionths = fabs(value) < 1e9 ? (int64_t)(value * 1e6 + copysign(0.5, value)) : 0;
  if ((double)millionths / 1e6 == value) {
    add_decimal(out, millionths, 6);
    return;
  }
  char text[32];
  snprintf(text, sizeof text, "%.15g", value);
  if (strtod(text, NULL) != value)
    snprintf(text, sizeof text, "%.17g", value);
  buffer_add_text(out, text);
}

void json_text_sized(Buffer *out, const char *key, const char *text, size_t length) {
  begin_value(out, key);
  add_quoted(out, text, length);
}

void json_text(Buffer *out, const char *key, const char *text) {
  if (text)
    json_text_sized(out, key, text, strlen(text));
  else
    json_null(out, key);
}

void json_tree(Buffer *out, const char *key, const cJSON *tree) {
  if (cJSON_IsObject(tree) || cJSON_IsArray(tree)) {
    bool keyed = cJSON_IsObject(tree);
    json_raw(out, key, keyed ? "{" : "[", 1);
    for (const cJSON *child = tree->child; child; child = child->next)
      json_tree(out, keyed ? child->string : NULL, child);
    buffer_add_byte(out, keyed ? '}' : ']');
  } else if (cJSON_IsNumber(tree)) {
    json_number(out, key, tree->valuedouble);
  } else if (cJSON_IsBool(tree)) {
    json_bool(out, key, cJSON_IsTrue(tree));
  } else {
    json_text(out, key, cJSON_GetStringValue(tree));
  }
}
