// A message that can be read can be written, and then reads and writes as the same text.
#include "proto/limits.h"
#include "proto/messages.h"
#include "tests/fuzz/fuzz.h"

static bool rewrite(Sender sender, const char *text, size_t length, Buffer *out) {
  Message message;
  Failure failure = {0};
  if (!message_read(&message, sender, text, length, &failure)) {
    assert(failure.code && *failure.message);
    return false;
  }
  message_write(out, &message);
  message_free(&message);
  return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
  for (Sender sender = FROM_CLIENT; sender <= FROM_DAEMON; sender++) {
    Buffer once = {0}, twice = {0};
    if (rewrite(sender, (const char *)bytes, length, &once) && once.length <= LIMIT_MESSAGE_BYTES) {
      assert(rewrite(sender, once.bytes, once.length, &twice));
      assert(sender == FROM_DAEMON || strcmp(buffer_text(&once), buffer_text(&twice)) == 0);
    }
    buffer_free(&once);
    buffer_free(&twice);
  }
  return 0;
}
