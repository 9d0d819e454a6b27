// The JSON Canonicalization Scheme (RFC 8785): one spelling of a value, however it was formatted.
#pragma once

#include "proto/json.h"

void canonical_write(Buffer *out, const cJSON *value);
