// One try at delivering one message, as the Standard Webhooks specification has it.
#pragma once

#include <curl/curl.h>

#include "contest/contest.h"
#include "proto/buffer.h"
#include "store/outbox.h"
#include "store/rounds.h"

enum { WEBHOOK_TIMEOUT_SECONDS = 15 };

// Owns its members.
typedef struct {
  OutboxMessage message;
  char *challenge;
  Buffer body;
  CURL *curl; // set by post_prepare
  struct curl_slist *headers;
} Post;

// Writes the body about the message's attempt, which is one of `row`.
void post_write_body(Post *post, const RoundRow *row);
// Signs the body, and sets up `curl` to send it. The handle's private pointer is `post`.
void post_prepare(Post *post, const char *url, const Contest *contest);
// After the transfer: whether the receiver took it, or else the cause.
bool post_was_taken(const Post *post, CURLcode code, Failure *failure);
// Frees the members.
void post_free(Post *post);
