// The state folder: private to its owner, and locked by one daemon at a time.
#pragma once

#include "proto/buffer.h"
#include "proto/errors.h"

#define DATABASE_FILE "tickd.db"

// Sets "cannot VERB PATH", with the cause in errno. Returns false.
bool folder_cannot(const char *verb, const char *path, Failure *failure);
// The caller frees the path.
char *folder_path(const char *folder, const char *name);
// Makes it, with its parents, if it is missing.
bool folder_make(const char *folder, Failure *failure);
bool folder_is_empty(const char *folder);
// Returns a descriptor that holds the lock until it is closed, or -1.
int folder_lock(const char *folder, Failure *failure);
// Makes an empty private file, unless the path exists.
bool folder_touch(const char *path, Failure *failure);
// A file's first line without the white space around it, or NULL. The caller frees it.
char *folder_read_line(const char *folder, const char *name);
// Replaces a file in one step, unless it holds that line already. NULL removes it.
bool folder_write_line(const char *folder, const char *name, const char *line, Failure *failure);
