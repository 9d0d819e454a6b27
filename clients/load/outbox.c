#include "clients/load/outbox.h"

// Each input is this, then its message.
typedef struct {
  int64_t seq, due_ns;
  size_t length;
} Header;

static bool read_header(const Outbox *outbox, size_t offset, Header *header) {
  if (offset >= outbox->inputs.length)
    return false;
  memcpy(header, outbox->inputs.bytes + offset, sizeof *header);
  return true;
}

void outbox_add(Outbox *outbox, int64_t due_ns, const char *message, size_t length) {
  buffer_add(&outbox->inputs, &(Header){++outbox->sent, due_ns, length}, sizeof(Header));
  buffer_add(&outbox->inputs, message, length);
}

void outbox_answer(Outbox *outbox, int64_t seq, int64_t now_ns, Spread *latencies) {
  Header input;
  for (size_t at = 0; outbox->answered < seq && read_header(outbox, at, &input);
       at += sizeof input + input.length) {
    if (input.seq <= outbox->answered)
      continue;
    outbox->answered = input.seq;
    if (latencies)
      spread_add(latencies, now_ns - input.due_ns);
  }
}

void outbox_store(Outbox *outbox, int64_t seq) {
  outbox->stored = max_i64(outbox->stored, seq);
  Header input;
  size_t done = 0;
  while (read_header(outbox, done, &input) && input.seq <= min_i64(seq, outbox->answered))
    done += sizeof input + input.length;
  if (done)
    memmove(outbox->inputs.bytes, outbox->inputs.bytes + done, outbox->inputs.length -= done);
}

void outbox_each_after(const Outbox *outbox, int64_t seq,
                       void (*visit)(void *context, const char *message, size_t length),
                       void *context) {
  Header input;
  for (size_t at = 0; read_header(outbox, at, &input); at += sizeof input + input.length) {
    if (input.seq > seq)
      visit(context, outbox->inputs.bytes + at + sizeof input, input.length);
  }
}

void outbox_clear(Outbox *outbox) {
  buffer_free(&outbox->inputs);
  *outbox = (Outbox){0};
}
