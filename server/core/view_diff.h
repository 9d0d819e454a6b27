// Writes views as JSON: whole, or as a JSON Merge Patch (RFC 7386) against an earlier one.
#pragma once

#include "core/view.h"

// `nodes` are a View's, or a copy of them.
void view_write_whole(Buffer *out, const char *key, const Buffer *nodes);
// Writes `{}` and returns false if nothing differs.
bool view_write_patch(Buffer *out, const char *key, const Buffer *before, const Buffer *after);
