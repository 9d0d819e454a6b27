#include "cli/config_lines.h"

#include <ini.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "proto/memory.h"
#include "text/file.h"
#include "text/unicode.h"

enum { LINE_BYTES = 8000 };

typedef struct {
  Lines *lines;
  size_t capacity;
  const char *rest;
  size_t rest_length;
  int number;
  bool failed;
  Failure *failure;
} Reader;

static const char *file_name(const Lines *lines) {
  return lines->path ? lines->path : DEMO_CONFIG;
}

void lines_blame(const Lines *lines, int number, Failure *failure, const char *format, ...) {
  char cause[sizeof failure->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  failure_set(failure, ERROR_BAD_CONFIG, "%s:%d: %s", file_name(lines), number, cause);
}

static char *trimmed_copy(const char *text, size_t length) {
  unicode_trim(&text, &length);
  return memory_copy(text, length);
}

static void add_line(Reader *reader, char *key, char *value) {
  Lines *lines = reader->lines;
  if (lines->count == reader->capacity) {
    reader->capacity = 2 * reader->capacity + 16;
    lines->lines = memory_resize(lines->lines, reader->capacity * sizeof(Line));
  }
  lines->lines[lines->count++] = (Line){reader->number, key, value};
}

static bool is_blank_or_comment(const char *text) {
  return strchr(";#", text[strspn(text, " \t")]);
}

// "Quiz #3" and "a;b" have no comment.
static bool starts_comment(const char *value, const char *at) {
  return (at == value || strchr(" \t", at[-1])) &&
         (*at == ';' || (*at == '#' && strchr(" \t", at[1])));
}

static char *bare_value(const char *value) {
  const char *end = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;
  if (end && is_blank_or_comment(end + 1))
    return trimmed_copy(value + 1, (size_t)(end - value - 1));
  for (end = value; *end && !starts_comment(value, end);)
    end++;
  return trimmed_copy(value, (size_t)(end - value));
}

static int on_pair(void *context, const char *section, const char *key, const char *value) {
  (void)section;
  add_line(context, trimmed_copy(key, strlen(key)), bare_value(value));
  return 1;
}

static bool take_heading(Reader *reader, const char *text) {
  const char *end = strchr(text, ']');
  if (!end || !is_blank_or_comment(end + 1))
    return FAIL_AT(reader->lines, reader->number, reader->failure,
                   "a heading stands alone on its line, like [challenge daily]");
  add_line(reader, trimmed_copy(text + 1, (size_t)(end - text - 1)), NULL);
  return true;
}

// Hands inih one line. On its own it would split a long line in two, join an indented one to the
// last, cut a long heading short and overlook an empty section.
static char *next_line(char *out, int capacity, void *context) {
  Reader *reader = context;
  if (!reader->rest_length || reader->failed)
    return NULL;
  const char *text = reader->rest;
  size_t length = file_take_line(&reader->rest, &reader->rest_length);
  reader->number++;
  unicode_trim(&text, &length);
  if (length && (*text == ';' || *text == '#'))
    length = 0;
  if (length > LINE_BYTES || length >= (size_t)capacity) {
    reader->failed = !FAIL_AT(reader->lines, reader->number, reader->failure,
                              "the line is longer than %d bytes", LINE_BYTES);
    return NULL;
  }
  memcpy(out, text, length);
  out[length] = '\0';
  if (*out == '[') {
    reader->failed = !take_heading(reader, out);
    *out = '\0';
  }
  return out;
}

static void set_up_inih(void) {
  ini_max_line = LINE_BYTES + 8;
  ini_allow_inline_comments = false; // it would find them inside quotes too
}

bool lines_parse(Lines *lines, const char *bytes, size_t length, Failure *failure) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, set_up_inih);
  if (!unicode_check_file(file_name(lines), &bytes, &length, failure))
    return false;
  Reader reader = {.lines = lines, .rest = bytes, .rest_length = length, .failure = failure};
  int bad_line = ini_parse_stream(next_line, &reader, on_pair, &reader);
  if (bad_line)
    return FAIL_AT(lines, bad_line, failure,
                   "expected \"key = value\" on one line, a [heading], or a comment after \";\"");
  return !reader.failed;
}

void lines_free(Lines *lines) {
  for (size_t i = 0; i < lines->count; i++) {
    free(lines->lines[i].key);
    free(lines->lines[i].value);
  }
  free(lines->lines);
}
