#include "proto/errors.h"

#include <stdarg.h>
#include <stdio.h>

#define X(constant, code, status) [constant] = {code, status},
static const struct {
  const char *name;
  int http_status;
} errors[ERROR_CODE_COUNT] = {[ERROR_NONE] = {"", 200}, ERROR_CODES(X)};
#undef X

const char *error_name(ErrorCode code) {
  return errors[code].name;
}

int error_http_status(ErrorCode code) {
  return errors[code].http_status;
}

void failure_set(Failure *failure, ErrorCode code, const char *format, ...) {
  // Formatted apart, so that the old message may be one of the arguments.
  Failure next = {.code = code};
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(next.message, sizeof next.message, format, arguments);
  va_end(arguments);
  if (length >= (int)sizeof next.message) {
    size_t end = sizeof next.message - 2;
    while (end > 0 && (next.message[end] & 0xc0) == 0x80)
      end--;
    next.message[end] = '\0';
  }
  *failure = next;
}
