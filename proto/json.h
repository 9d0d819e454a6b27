// JSON in and out. cJSON parses. Writing is done here, because cJSON prints numbers lossily and
// builds a tree first.
#pragma once

#include <cJSON.h>
#include <stdbool.h>
#include <stdint.h>

#include "proto/buffer.h"
#include "proto/errors.h"

// Parses one whole value, and refuses what cJSON would let through or silently change: trailing
// text, deep nesting, \u0000, bad escapes. A number too large for a double is null. The caller
// deletes the result.
cJSON *json_parse(const char *text, size_t length, Failure *failure);
// A member's value, or NULL (NaN) if it is missing or of another type.
const char *json_get_text(const cJSON *object, const char *key);
double json_get_number(const cJSON *object, const char *key);

// Applies a JSON Merge Patch (RFC 7386). Takes over `target`, which may be NULL, and returns it.
cJSON *json_merge_patch(cJSON *target, const cJSON *patch);

// Writers append one value, with a comma if it needs one. `key` is NULL outside objects.
// A new document starts on an empty buffer or after a newline.
void json_open_object(Buffer *out, const char *key);
void json_close_object(Buffer *out);
void json_open_array(Buffer *out, const char *key);
void json_close_array(Buffer *out);
void json_null(Buffer *out, const char *key);
void json_bool(Buffer *out, const char *key, bool value);
void json_integer(Buffer *out, const char *key, int64_t value);
// Reads back as the same double. NaN and infinities become null.
void json_number(Buffer *out, const char *key, double value);
// Nanoseconds as seconds, to the microsecond.
void json_seconds(Buffer *out, const char *key, int64_t duration_ns);
// NULL becomes null. Bytes that are not UTF-8 become U+FFFD.
void json_text(Buffer *out, const char *key, const char *text);
void json_text_sized(Buffer *out, const char *key, const char *text, size_t length);
// `json` is a value that is JSON already.
void json_raw(Buffer *out, const char *key, const char *json, size_t length);
void json_tree(Buffer *out, const char *key, const cJSON *tree);
