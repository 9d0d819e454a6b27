// Every error code that a client or an operator can see, and the value that carries one.
#pragma once

#include <stdbool.h>

// X(constant, code on the wire, HTTP status)
#define ERROR_CODES(X)                                                                             \
  X(ERROR_MALFORMED, "malformed", 400)                                                             \
  X(ERROR_TOO_LARGE, "too_large", 413)                                                             \
  X(ERROR_TOO_DEEP, "too_deep", 400)                                                               \
  X(ERROR_TOO_FAST, "too_fast", 429)                                                               \
  X(ERROR_UNKNOWN_TYPE, "unknown_type", 400)                                                       \
  X(ERROR_BAD_FIELD, "bad_field", 400)                                                             \
  X(ERROR_NOT_JOINED, "not_joined", 409)                                                           \
  X(ERROR_ALREADY_JOINED, "already_joined", 409)                                                   \
  X(ERROR_UNKNOWN_CHALLENGE, "unknown_challenge", 404)                                             \
  X(ERROR_BAD_NAME, "bad_name", 400)                                                               \
  X(ERROR_BAD_TOKEN, "bad_token", 401)                                                             \
  X(ERROR_REPLACED, "replaced", 409)                                                               \
  X(ERROR_BAD_INPUT, "bad_input", 400)                                                             \
  X(ERROR_INPUT_REFUSED, "input_refused", 409)                                                     \
  X(ERROR_OUT_OF_TURN, "out_of_turn", 409)                                                         \
  X(ERROR_STALE_ROUND, "stale_round", 409)                                                         \
  X(ERROR_NOT_STARTED, "not_started", 409)                                                         \
  X(ERROR_ROUND_OVER, "round_over", 409)                                                           \
  X(ERROR_PAUSED, "paused", 409)                                                                   \
  X(ERROR_PAUSE_REFUSED, "pause_refused", 409)                                                     \
  X(ERROR_SCALE_REFUSED, "scale_refused", 409)                                                     \
  X(ERROR_RESTART_REFUSED, "restart_refused", 409)                                                 \
  X(ERROR_TICKET_REQUIRED, "ticket_required", 401)                                                 \
  X(ERROR_TICKET_INVALID, "ticket_invalid", 401)                                                   \
  X(ERROR_TICKET_EXPIRED, "ticket_expired", 401)                                                   \
  X(ERROR_TICKET_WRONG_CHALLENGE, "ticket_wrong_challenge", 403)                                   \
  X(ERROR_CODE_REQUIRED, "code_required", 401)                                                     \
  X(ERROR_CODE_INVALID, "code_invalid", 401)                                                       \
  X(ERROR_NO_ATTEMPTS_LEFT, "no_attempts_left", 403)                                               \
  X(ERROR_NOT_OPEN_YET, "not_open_yet", 403)                                                       \
  X(ERROR_CLOSED, "closed", 403)                                                                   \
  X(ERROR_UNKNOWN_LOBBY, "unknown_lobby", 404)                                                     \
  X(ERROR_LOBBY_FULL, "lobby_full", 409)                                                           \
  X(ERROR_LOBBY_STARTED, "lobby_started", 409)                                                     \
  X(ERROR_ALREADY_SEATED, "already_seated", 409)                                                   \
  X(ERROR_READ_ONLY, "read_only", 403)                                                             \
  X(ERROR_HOST_ONLY, "host_only", 403)                                                             \
  X(ERROR_UNAUTHORIZED, "unauthorized", 401)                                                       \
  X(ERROR_FORBIDDEN_ORIGIN, "forbidden_origin", 403)                                               \
  X(ERROR_NOT_FOUND, "not_found", 404)                                                             \
  X(ERROR_BAD_METHOD, "bad_method", 405)                                                           \
  X(ERROR_BAD_CONFIG, "bad_config", 422)                                                           \
  X(ERROR_MOVED, "moved", 421)                                                                     \
  X(ERROR_BUSY, "busy", 503)                                                                       \
  X(ERROR_STORAGE, "storage_failed", 503)                                                          \
  X(ERROR_SYSTEM, "system", 500)

#define X(constant, code, status) constant,
typedef enum { ERROR_NONE, ERROR_CODES(X) ERROR_CODE_COUNT } ErrorCode;
#undef X

const char *error_name(ErrorCode code);
int error_http_status(ErrorCode code);

// Why something was refused. The message names the cause, in words its reader knows.
typedef struct {
  ErrorCode code;
  double retry_after_seconds; // 0 when waiting does not help
  char message[512];
} Failure;

// Fills in `failure`. A long message is cut between characters.
__attribute__((format(printf, 3, 4))) void failure_set(Failure *failure, ErrorCode code,
                                                       const char *format, ...);
// For `return FAIL(failure, code, format, ...)` from a function that answers whether it worked.
#define FAIL(...) (failure_set(__VA_ARGS__), false)
