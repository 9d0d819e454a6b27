#include "net/webhooks.h"

#include <poll.h>
#include <pthread.h>
#include <sodium.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/log.h"
#include "net/webhook_post.h"
#include "proto/memory.h"

// Each challenge has its own places, so a receiver that hangs fills nobody else's.
enum { POSTS_PER_CHALLENGE = 16, LOOK_EVERY_MS = 250, LOG_EVERY_MS = 10000 };
#define HOLD_MS ((WEBHOOK_TIMEOUT_SECONDS + 5) * INT64_C(1000))
#define LONGEST_WAIT_MS (3600 * INT64_C(1000))
#define GIVE_UP_MS (72 * LONGEST_WAIT_MS)

// How a try went, until the outbox has been told.
typedef struct {
  OutboxMessage message;
  bool done;
  int64_t wait_ms;
} Verdict;

struct Webhooks {
  StoreJob job;
  Contest *contest;
  pthread_t thread;
  atomic_bool stopping;
  int stop_fd;
  CURLM *multi;    // made for the first post, as starting libcurl takes megabytes
  Buffer flying;   // of Post pointers
  Buffer verdicts; // of Verdict
  Buffer due;      // challenges' names, each ending in a NUL
  Buffer claimed;  // of Post
  int64_t next_look_ms, next_log_ms;
};

#define EACH(type, item, buffer)                                                                   \
  for (type *item = (type *)(buffer).bytes;                                                        \
       item && (char *)item < (buffer).bytes + (buffer).length; item++)

static int64_t monotonic_ms(const Webhooks *webhooks) {
  return webhooks->contest->clock->monotonic_ns() / MILLISECOND_NS;
}

static bool run_job(Webhooks *webhooks, StoreMode mode, bool (*run)(StoreJob *, Sql *)) {
  Store *store = webhooks->contest->store;
  webhooks->job = (StoreJob){.mode = mode, .run = run};
  return store_run(store, &webhooks->job);
}

static bool find_due(StoreJob *job, Sql *sql) {
  return outbox_due_challenges(sql, &((Webhooks *)job)->due);
}

static int free_places(const Webhooks *webhooks, const char *challenge) {
  int places = POSTS_PER_CHALLENGE;
  EACH(Post *, post, webhooks->flying) {
    places -= strcmp((*post)->challenge, challenge) == 0;
  }
  return places;
}

static void forget_claimed(Webhooks *webhooks) {
  EACH(Post, post, webhooks->claimed) {
    post_free(post);
  }
  webhooks->claimed.length = 0;
}

static bool claim(Webhooks *webhooks, Sql *sql, const char *challenge) {
  Buffer messages = {0};
  bool ok = outbox_claim(sql, challenge, free_places(webhooks, challenge), HOLD_MS, &messages);
  EACH(OutboxMessage, message, messages) {
    RoundRow row = {0};
    ok = ok && rounds_load_by_attempt(sql, message->attempt, &row);
    if (ok && row.number) {
      Post post = {*message, string_copy(challenge)};
      post_write_body(&post, &row);
      buffer_add(&webhooks->claimed, &post, sizeof post);
    } else {
      ok = ok && outbox_done(sql, message); // the attempt has been erased
    }
    round_row_free(&row);
  }
  buffer_free(&messages);
  return ok;
}

static bool settle_and_claim(StoreJob *job, Sql *sql) {
  Webhooks *webhooks = (Webhooks *)job;
  forget_claimed(webhooks);
  bool ok = true;
  EACH(Verdict, verdict, webhooks->verdicts) {
    ok = ok && (verdict->done ? outbox_done(sql, &verdict->message)
                              : outbox_retry(sql, &verdict->message, verdict->wait_ms));
  }
  const Buffer *due = &webhooks->due;
  for (size_t at = 0; at < due->length; at += strlen(due->bytes + at) + 1)
    ok = ok && claim(webhooks, sql, due->bytes + at);
  return ok;
}

// Waits double from a second, each up to a quarter longer so that retries spread out.
static void note_failure(Webhooks *webhooks, const Post *post, const char *cause) {
  const OutboxMessage *message = &post->message;
  int64_t wait_ms = min_i64(INT64_C(500) << min_i64(message->tries, 20), LONGEST_WAIT_MS);
  Verdict verdict = {*message,
                     webhooks->contest->clock->calendar_ms() - message->queued_ms > GIVE_UP_MS,
                     wait_ms + randombytes_uniform((uint32_t)wait_ms / 4)};
  buffer_add(&webhooks->verdicts, &verdict, sizeof verdict);
  if (!verdict.done && monotonic_ms(webhooks) < webhooks->next_log_ms)
    return;
  webhooks->next_log_ms = monotonic_ms(webhooks) + LOG_EVERY_MS;
  LOG(verdict.done ? LOG_LEVEL_ERROR : LOG_LEVEL_WARNING,
      verdict.done ? "webhook_given_up" : "webhook_failed", "challenge", post->challenge, "attempt",
      id_format(message->attempt).text, "cause", cause);
}

static void launch_claimed(Webhooks *webhooks) {
  Config *config = contest_config(webhooks->contest);
  EACH(Post, claimed, webhooks->claimed) {
    const Challenge *challenge = config_find(config, claimed->challenge);
    if (challenge && challenge->webhook) {
      Post *post = memory_copy(claimed, sizeof *post);
      *claimed = (Post){0};
      if (!webhooks->multi &&
          (curl_global_init(CURL_GLOBAL_DEFAULT) || !(webhooks->multi = curl_multi_init())))
        abort();
      post_prepare(post, challenge->webhook, webhooks->contest);
      curl_multi_add_handle(webhooks->multi, post->curl);
      buffer_add(&webhooks->flying, &post, sizeof post);
    } else {
      note_failure(webhooks, claimed, "the config has no webhook for this challenge now");
    }
  }
  config_release(config);
}

// An idle daemon only reads, and so leaves the disk alone.
static void visit_outbox(Webhooks *webhooks) {
  webhooks->next_look_ms = monotonic_ms(webhooks) + LOOK_EVERY_MS;
  if (webhooks->stopping || !run_job(webhooks, STORE_READ, find_due))
    webhooks->due.length = 0;
  bool has_work = webhooks->verdicts.length > 0;
  const Buffer *due = &webhooks->due;
  for (size_t at = 0; at < due->length; at += strlen(due->bytes + at) + 1)
    has_work |= free_places(webhooks, due->bytes + at) > 0;
  if (has_work && run_job(webhooks, STORE_WRITE, settle_and_claim)) {
    webhooks->verdicts.length = 0;
    launch_claimed(webhooks);
  }
  forget_claimed(webhooks);
}

static void land(Webhooks *webhooks, Post *post) {
  Post **flying = (Post **)webhooks->flying.bytes;
  size_t at = 0;
  while (flying[at] != post)
    at++;
  webhooks->flying.length -= sizeof post;
  flying[at] = flying[webhooks->flying.length / sizeof post];
  curl_multi_remove_handle(webhooks->multi, post->curl);
  post_free(post);
  free(post);
}

// A success brings the next look forward; failures wait for it, which paces a dead receiver's load.
static void collect(Webhooks *webhooks) {
  int count;
  curl_multi_perform(webhooks->multi, &count);
  for (const CURLMsg *news; (news = curl_multi_info_read(webhooks->multi, &count));) {
    Post *post;
    Failure failure;
    curl_easy_getinfo(news->easy_handle, CURLINFO_PRIVATE, (char **)&post);
    if (post_was_taken(post, news->data.result, &failure)) {
      buffer_add(&webhooks->verdicts, &(Verdict){post->message, .done = true}, sizeof(Verdict));
      webhooks->next_look_ms = 0;
    } else {
      note_failure(webhooks, post, failure.message);
    }
    land(webhooks, post);
  }
}

static void *deliver(void *context) {
  Webhooks *webhooks = context;
  while (!webhooks->stopping) {
    int64_t wait_ms = webhooks->next_look_ms - monotonic_ms(webhooks);
    if (wait_ms <= 0)
      visit_outbox(webhooks);
    else if (webhooks->flying.length)
      curl_multi_poll(webhooks->multi, &(struct curl_waitfd){webhooks->stop_fd, CURL_WAIT_POLLIN},
                      1, (int)wait_ms, NULL);
    else
      poll(&(struct pollfd){webhooks->stop_fd, POLLIN}, 1, (int)wait_ms);
    if (webhooks->flying.length)
      collect(webhooks);
  }
  while (webhooks->flying.length) {
    Post *post = *(Post **)webhooks->flying.bytes;
    buffer_add(&webhooks->verdicts, &(Verdict){post->message}, sizeof(Verdict));
    land(webhooks, post);
  }
  visit_outbox(webhooks);
  return NULL;
}

Webhooks *webhooks_start(Contest *contest) {
  Webhooks *webhooks = memory_zeroed(sizeof *webhooks);
  webhooks->contest = contest;
  webhooks->stop_fd = eventfd(0, EFD_CLOEXEC);
  if (webhooks->stop_fd < 0 || pthread_create(&webhooks->thread, NULL, deliver, webhooks))
    abort();
  return webhooks;
}

void webhooks_stop(Webhooks *webhooks) {
  webhooks->stopping = true;
  eventfd_write(webhooks->stop_fd, 1);
  pthread_join(webhooks->thread, NULL);
  close(webhooks->stop_fd);
  if (webhooks->multi) {
    curl_multi_cleanup(webhooks->multi);
    curl_global_cleanup();
  }
  buffer_free(&webhooks->flying);
  buffer_free(&webhooks->verdicts);
  buffer_free(&webhooks->due);
  buffer_free(&webhooks->claimed);
  free(webhooks);
}
