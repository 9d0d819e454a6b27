#include "contest/receipt_canonical.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void write_text(Buffer *out, const char *text) {
  static const char escaped[] = "\"\\\b\t\n\f\r", letters[] = "\"\\btnfr";
  buffer_add_byte(out, '"');
  for (; *text; text++) {
    if ((unsigned char)*text >= ' ' && *text != '"' && *text != '\\')
      buffer_add_byte(out, *text);
    else if (strchr(escaped, *text))
      buffer_printf(out, "\\%c", letters[strchr(escaped, *text) - escaped]);
    else
      buffer_printf(out, "\\u%04x", (unsigned)*text);
  }
  buffer_add_byte(out, '"');
}

// As ECMAScript prints a number: the fewest digits that read back the same.
static void write_number(Buffer *out, double value) {
  char text[32];
  int count = 0;
  do
    snprintf(text, sizeof text, "%.*e", count++, fabs(value));
  while (strtod(text, NULL) != fabs(value));
  int point = (int)strtol(strchr(text, 'e') + 1, NULL, 10) + 1; // digits before the decimal point
  if (value < 0)
    buffer_add_byte(out, '-');
  if (point > 21 || point <= -6) {
    buffer_printf(out, "%.*se%+d", (int)strcspn(text, "e"), text, point - 1);
    return;
  }
  for (int i = point > 0 ? 0 : point - 1; i < count || i < point; i++) {
    if (i == point)
      buffer_add_byte(out, '.');
    buffer_add_byte(out, i < 0 || i >= count ? '0' : text[i + (i > 0)]);
  }
}

// Keys sort by UTF-16 code unit, which puts U+E000..U+FFFF after the longer characters.
static int sort_weight(char byte) {
  int value = (unsigned char)byte;
  return value == 0xee || value == 0xef ? value + 0x100 : value;
}

static int compare_keys(const void *left, const void *right) {
  const char *a = (*(const cJSON *const *)left)->string;
  const char *b = (*(const cJSON *const *)right)->string;
  for (; *a && *a == *b; a++)
    b++;
  return sort_weight(*a) - sort_weight(*b);
}

static void write_children(Buffer *out, const cJSON *parent) {
  bool keyed = cJSON_IsObject(parent);
  Buffer list = {0};
  for (const cJSON *child = parent->child; child; child = child->next)
    buffer_add(&list, &child, sizeof child);
  const cJSON **children = (const cJSON **)list.bytes;
  size_t count = list.length / sizeof *children;
  if (keyed && count)
    qsort(children, count, sizeof *children, compare_keys);
  buffer_add_byte(out, keyed ? '{' : '[');
  for (size_t i = 0; i < count; i++) {
    if (i)
      buffer_add_byte(out, ',');
    if (keyed) {
      write_text(out, children[i]->string);
      buffer_add_byte(out, ':');
    }
    canonical_write(out, children[i]);
  }
  buffer_add_byte(out, keyed ? '}' : ']');
  buffer_free(&list);
}

void canonical_write(Buffer *out, const cJSON *value) {
  if (cJSON_IsObject(value) || cJSON_IsArray(value))
    write_children(out, value);
  else if (cJSON_IsString(value))
    write_text(out, value->valuestring);
  else if (cJSON_IsNumber(value))
    write_number(out, value->valuedouble);
  else
    buffer_add_text(out, cJSON_IsTrue(value) ? "true" : cJSON_IsFalse(value) ? "false" : "null");
}
