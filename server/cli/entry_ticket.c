#include <stdlib.h>

#include "cli/desk.h"
#include "cli/entry_commands.h"
#include "contest/ticket.h"
#include "text/quantity.h"
#include "text/unicode.h"

#define LONGEST_VALIDITY_NS (3650 * (86400 * SECOND_NS))

static bool flag_duration(const Arguments *arguments, const char *name, int64_t max_ns,
                          int64_t *duration_ns, Failure *failure) {
  const char *text = flag_text(arguments, name);
  if (text && !duration_parse(text, duration_ns, failure))
    return FAIL(failure, ERROR_BAD_FIELD, "--%s: %s", name, failure->message);
  return *duration_ns <= max_ns || FAIL(failure, ERROR_BAD_FIELD, "--%s may be at most %s", name,
                                        duration_format(max_ns).text);
}

static bool read_ticket_flags(const Arguments *arguments, Ticket *ticket, Failure *failure) {
  const char *player = flag_text(arguments, "player"), *name = flag_text(arguments, "name");
  if (!*player || strlen(player) > TICKET_PLAYER_BYTES || !unicode_is_valid(player))
    return FAIL(failure, ERROR_BAD_FIELD, "--player must be 1 to %d bytes of UTF-8",
                TICKET_PLAYER_BYTES);
  memcpy(ticket->player, player, strlen(player) + 1);
  if (!name && !strchr(player, '@'))
    name = player;
  if (name && !unicode_clean_name(name, ticket->name, failure))
    return FAIL(failure, ERROR_BAD_NAME, "--name: %s", failure->message);
  int64_t valid_ns = 86400 * SECOND_NS;
  if (!flag_duration(arguments, "expires", LONGEST_VALIDITY_NS, &valid_ns, failure) ||
      !flag_duration(arguments, "extra-time", LONGEST_EXTRA_NS, &ticket->extra_ns, failure))
    return false;
  ticket->expires_ms = real_clock.calendar_ms() + valid_ns / MILLISECOND_NS;
  return true;
}

bool run_ticket(const Arguments *arguments, Failure *failure) {
  Ticket ticket = {0};
  Desk desk = {0};
  Buffer out = {0};
  bool done = read_ticket_flags(arguments, &ticket, failure) &&
              desk_open(&desk, arguments, ENTRY_TICKET, failure);
  if (done && (flag_text(arguments, "link") || flag_text(arguments, "url"))) {
    char *link = desk_link(&desk, arguments);
    buffer_printf(&out, "%sticket=", link);
    free(link);
  }
  if (done) {
    ticket_sign(&out, &ticket, desk.challenge, desk.secrets.ticket_secret);
    buffer_add_byte(&out, '\n');
    done = desk_print(&out, failure);
  }
  buffer_free(&out);
  desk_close(&desk);
  return done;
}
