#include "net/challenge_json.h"
#include "net/metrics.h"
#include "net/pages.h"

static void get_index(Request *request) {
  respond_embedded(request, "clients/web/index.html");
}

static void get_embed_script(Request *request) {
  respond_embedded(request, "clients/web/embed.js");
}

static void get_icon(Request *request) {
  respond_embedded(request, "clients/web/icon.svg");
}

static void get_asset(Request *request) {
  respond_page_file(request, "embedded:clients/web", request_segment(request, 0));
}

// The SDK is no secret, and a page elsewhere that can load it can be told why it may not connect.
static void get_sdk(Request *request) {
  request_add_header(request, "Access-Control-Allow-Origin", "*");
  respond_embedded(request, "clients/js/src/tickd.js");
}

static void get_sdk_module(Request *request) {
  request_add_header(request, "Access-Control-Allow-Origin", "*");
  respond_page_file(request, "embedded:clients/js/src/sdk", request_segment(request, 0));
}

void with_challenge(Request *request, void (*answer)(Request *, const Challenge *)) {
  Config *config = contest_config(request_site(request)->contest);
  const Challenge *challenge = config_find(config, request_segment(request, 0));
  if (challenge) {
    answer(request, challenge);
  } else {
    Failure failure;
    failure_set(&failure, ERROR_UNKNOWN_CHALLENGE, "there is no challenge \"%.100s\"",
                request_segment(request, 0));
    respond_failure(request, &failure);
  }
  config_release(config);
}

static void redirect_to_page(Request *request, const Challenge *challenge) {
  Buffer location = {0};
  buffer_printf(&location, challenge->page ? "./%s/" : "../%s", challenge->name);
  respond_redirect(request, buffer_text(&location));
  buffer_free(&location);
}

static void answer_play_file(Request *request, const Challenge *challenge) {
  const char *path = request_segment(request, 1);
  if (challenge->page)
    respond_page_file(request, challenge->page, path);
  else if (!*path)
    redirect_to_page(request, challenge);
  else
    respond_failure(request, &(Failure){ERROR_NOT_FOUND, 0, "this challenge has no page folder"});
}

// A challenge's own page is at /play/NAME/, so that its relative links stay in its folder.
// For a mistyped link, the usual page says what is wrong.
static void get_play(Request *request) {
  Config *config = contest_config(request_site(request)->contest);
  const Challenge *challenge = config_find(config, request_segment(request, 0));
  if (challenge && challenge->page)
    redirect_to_page(request, challenge);
  else
    respond_embedded_as(request, challenge ? 200 : 404, "clients/web/play.html");
  config_release(config);
}

static void get_play_file(Request *request) {
  with_challenge(request, answer_play_file);
}

// Opens an answer with the daemon's calendar time, and returns that.
static int64_t open_dated(Buffer *out, const Request *request) {
  int64_t calendar_ms = request_site(request)->contest->clock->calendar_ms();
  json_open_object(out, NULL);
  json_integer(out, "now", calendar_ms);
  return calendar_ms;
}

static void answer_challenge(Request *request, const Challenge *challenge) {
  Buffer body = {0};
  challenge_write_members(&body, challenge, open_dated(&body, request));
  json_close_object(&body);
  respond_json(request, &body);
}

static void get_challenge(Request *request) {
  with_challenge(request, answer_challenge);
}

static void get_challenges(Request *request) {
  Config *config = contest_config(request_site(request)->contest);
  Buffer body = {0};
  int64_t calendar_ms = open_dated(&body, request);
  json_open_array(&body, "challenges");
  for (size_t i = 0; i < config->challenge_count; i++) {
    json_open_object(&body, NULL);
    challenge_write_members(&body, &config->challenges[i], calendar_ms);
    json_close_object(&body);
  }
  json_close_array(&body);
  json_close_object(&body);
  config_release(config);
  respond_json(request, &body);
}

static void get_health(Request *request) {
  const Site *site = request_site(request);
  Failure failure;
  if (!store_healthy(site->contest->store, &failure)) {
    respond_failure(request, &failure);
  } else if (!site_is_ticking(site)) {
    respond_failure(request, &(Failure){ERROR_BUSY, 0, "a worker has stopped ticking"});
  } else {
    Buffer body = {0};
    buffer_add_text(&body, "{\"status\":\"ok\"}");
    respond_json(request, &body);
  }
}

static void get_metrics(Request *request) {
  Buffer body = {0};
  metrics_write(&body, request_site(request));
  respond(request, 200, "text/plain; version=0.0.4; charset=utf-8", &body);
}

// A handshake that is let in never gets here.
static void get_socket(Request *request) {
  respond_failure(request,
                  &(Failure){ERROR_MALFORMED, 0,
                             "this is a WebSocket; a proxy must pass on the Upgrade header"});
}

const Route public_routes[] = {
    {"GET", "/", get_index},
    {"GET", "/play/*", get_play},
    {"GET", "/play/*/**", get_play_file},
    {"GET", "/assets/**", get_asset},
    {"GET", "/favicon.ico", get_icon},
    {"GET", "/tickd.js", get_sdk},
    {"GET", "/sdk/**", get_sdk_module},
    {"GET", "/embed.js", get_embed_script},
    {"GET", "/healthz", get_health},
    {"GET", "/metrics", get_metrics, .admin = true},
    {"GET", "/v1/play", get_socket},
    {"GET", "/v1/challenges", get_challenges},
    {"GET", "/v1/challenges/*", get_challenge},
    {0},
};
