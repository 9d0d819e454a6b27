// Checks a receipt offline: its signature, and that replaying its journal gives its results.
#pragma once

#include "contest/receipt.h"

// Sentences, one a line, in which all text from the receipt is quoted. The caller frees both.
typedef struct {
  Buffer facts;       // what the receipt says, and who signed it
  Buffer differences; // empty if the receipt is genuine
} Findings;

// `trusted_key` is NULL to accept any signer. Returns whether the receipt is genuine.
bool receipt_verify(const char *text, size_t length, GameCatalog catalog,
                    const uint8_t *trusted_key, Findings *findings);
