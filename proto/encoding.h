// Bytes as text, by libsodium, which whoever includes this must link.
#pragma once

#include <sodium.h>
#include <stdbool.h>
#include <string.h>

#include "proto/buffer.h"

// Up to 64 bytes as lower-case hexadecimal.
typedef struct {
  char text[129];
} HexText;

static inline HexText hex_format(const uint8_t *bytes, size_t size) {
  HexText hex;
  sodium_bin2hex(hex.text, sizeof hex.text, bytes, size);
  return hex;
}

// Whether `text`, which may be NULL, is exactly `size` bytes in hexadecimal.
static inline bool hex_parse(const char *text, uint8_t *bytes, size_t size) {
  return text && strlen(text) == 2 * size &&
         sodium_hex2bin(bytes, size, text, 2 * size, NULL, NULL, NULL) == 0;
}

typedef enum {
  BASE64_PLAIN = sodium_base64_VARIANT_ORIGINAL,
  BASE64_URL = sodium_base64_VARIANT_URLSAFE_NO_PADDING,
} Base64;

static inline void base64_add(Buffer *out, const void *bytes, size_t length, Base64 variant) {
  size_t size = sodium_base64_encoded_len(length, variant);
  sodium_bin2base64(buffer_reserve(out, size), size, bytes, length, variant);
  out->length += size - 1;
}
