// Files compiled into the binary. cmake/embed.cmake lists the folders.
#pragma once

#include <stddef.h>

// `path` is relative to the source tree, such as "clients/web/index.html".
// Returns static, NUL-terminated bytes, or NULL.
const char *embedded_file(const char *path, size_t *length);
// The path of each file in turn, from 0, and then NULL.
const char *embedded_path(size_t index);
