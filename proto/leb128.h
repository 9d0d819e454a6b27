// Unsigned LEB128, in which journals and their batches store numbers: seven bits a byte, least
// significant first, with the top bit set on all bytes but the last.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "proto/buffer.h"

static inline void leb128_add(Buffer *out, uint64_t number) {
  for (; number >= 0x80; number >>= 7)
    buffer_add_byte(out, (char)(number | 0x80));
  buffer_add_byte(out, (char)number);
}

// Reads at `*offset` and moves it on. False if the number is cut off, or has over 63 bits.
static inline bool leb128_read(const char *bytes, size_t length, size_t *offset, uint64_t *number) {
  *number = 0;
  for (int shift = 0; shift < 63 && *offset < length; shift += 7) {
    uint8_t byte = (uint8_t)bytes[(*offset)++];
    *number |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80)
      return true;
  }
  return false;
}
