// A config is refused with its line, or gives challenges whose windows hold the present.
#include "cli/config_file.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
  Failure failure = {0};
  // With no path, the files that it names are looked for among the demo's and never on disk.
  Config *config = config_parse(NULL, (const char *)bytes, length, &failure);
  if (!config) {
    assert(failure.code == ERROR_BAD_CONFIG && strstr(failure.message, ".ini:"));
    return 0;
  }
  Buffer text = {0};
  config_write(&text, config);
  buffer_free(&text);
  for (size_t i = 0; i < config->challenge_count; i++) {
    int64_t now_ms = INT64_C(1806195600000) + (int64_t)length * 60000;
    Window window = schedule_window(&config->challenges[i].schedule, now_ms);
    assert(window.state != WINDOW_OPEN ||
           (window.opens_ms <= now_ms && (!window.ends_ms || now_ms < window.ends_ms)));
  }
  config_release(config);
  return 0;
}
