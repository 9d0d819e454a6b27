// Whole files, their lines, and paths that are relative to one.
#pragma once

#include "proto/buffer.h"
#include "proto/errors.h"

// Appends the file to `out`. An error's message starts with the path.
bool file_read(const char *path, size_t limit_bytes, Buffer *out, Failure *failure);
// Moves past one line and its CR, LF or both. Returns the line's length without them.
size_t file_take_line(const char **bytes, size_t *length);
// `path` as seen from the folder that holds `file`. The caller frees it.
char *path_beside(const char *file, const char *path);
// What follows the last slash.
const char *path_base(const char *path);
