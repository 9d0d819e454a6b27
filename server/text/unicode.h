// Text in any script, on ICU. Everything in and out is UTF-8.
#pragma once

#include "proto/buffer.h"
#include "proto/errors.h"
#include "proto/limits.h"

bool unicode_is_valid(const char *text);
// Checks that a file is UTF-8 text, and skips its byte-order mark. An error's message is
// "NAME:LINE: cause", and says how to save the file.
bool unicode_check_file(const char *name, const char **bytes, size_t *length, Failure *failure);

// A name as it is shown: NFC, single spaces, and without control characters, direction overrides
// or piles of accents. Fails with ERROR_BAD_NAME if nothing visible is left or it is too long.
bool unicode_clean_name(const char *text, char name[LIMIT_NAME_BYTES + 1], Failure *failure);

// A key that is equal for texts that differ only in case, width, composition, spacing, or the
// shape of quotes and dashes. The caller frees it.
char *unicode_fold(const char *text);

// Narrows a text to leave out white space of any kind at both ends.
void unicode_trim(const char **text, size_t *length);
