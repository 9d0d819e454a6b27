#include "cli/ctl.h"

#include <curl/curl.h>
#include <stdlib.h>

#include "cli/config_file.h"
#include "cli/whereabouts.h"
#include "net/host_actions.h"
#include "text/file.h"

enum { LINE_LIMIT_BYTES = 4096, CONNECT_SECONDS = 5, SILENT_SECONDS = 60 };

typedef struct {
  CURL *curl;
  Buffer url, token;
  bool local; // the address came from the state folder
  Buffer reply;
  bool passes_through; // the reply goes straight to standard output
} Exchange;

static bool list_actions(void) {
  puts("usage: tickd ctl ACTION [FLAGS]\n");
  for (const HostAction *action = host_actions; action->name; action++) {
    Buffer fields = {0};
    host_action_usage(&fields, action, "--");
    printf("  %-12s %s\n", action->name, action->summary);
    if (fields.length)
      printf("  %-12s %s\n", "", buffer_text(&fields));
    buffer_free(&fields);
  }
  puts("\n`tickd ctl --help` explains the flags.");
  return true;
}

static bool read_state_line(const char *state, const char *name, Buffer *line, Failure *failure) {
  Buffer path = {0};
  buffer_printf(&path, "%s/%s", state, name);
  bool read = file_read(buffer_text(&path), LINE_LIMIT_BYTES, line, failure);
  line->length = strcspn(buffer_text(line), "\r\n");
  buffer_free(&path);
  return read;
}

static bool find_daemon(const Arguments *arguments, const char *state, Exchange *exchange,
                        Failure *failure) {
  const char *url = flag_text(arguments, "url"), *token = getenv("TICKD_ADMIN_TOKEN");
  exchange->local = !url;
  if (url)
    buffer_add_text(&exchange->url, url);
  else if (!read_state_line(state, "address", &exchange->url, failure))
    return FAIL(failure, ERROR_NOT_FOUND,
                "found no running daemon (%s); give --state, --config or --url", failure->message);
  while (exchange->url.length && exchange->url.bytes[exchange->url.length - 1] == '/')
    exchange->url.length--;
  // A folder that the user did not name holds a token for no daemon but its own.
  if (!url || flag_text(arguments, "state"))
    return read_state_line(state, "admin-token", &exchange->token, failure);
  if (!token)
    return FAIL(failure, ERROR_UNAUTHORIZED,
                "--url needs a token: set TICKD_ADMIN_TOKEN or --state");
  buffer_add(&exchange->token, token, strcspn(token, "\r\n"));
  return true;
}

static long status_of(const Exchange *exchange) {
  long status = 0;
  curl_easy_getinfo(exchange->curl, CURLINFO_RESPONSE_CODE, &status);
  return status;
}

static size_t receive(char *bytes, size_t size, size_t count, void *context) {
  Exchange *exchange = context;
  if (exchange->passes_through && status_of(exchange) == 200)
    return fwrite(bytes, size, count, stdout);
  buffer_add(&exchange->reply, bytes, count);
  return count;
}

static void add_fields(const Arguments *arguments, const HostAction *action, Exchange *exchange) {
  Buffer body = {0};
  char separator = '?';
  json_open_object(&body, NULL);
  for (int field = 0; field < FIELD_COUNT; field++) {
    const char *name = host_field_names[field], *text = flag_text(arguments, name);
    if (text && action->changes) {
      json_text(&body, name, text);
    } else if (text) {
      char *escaped = curl_easy_escape(exchange->curl, text, 0);
      buffer_printf(&exchange->url, "%c%s=%s", separator, name, escaped);
      curl_free(escaped);
      separator = '&';
    }
  }
  json_close_object(&body);
  if (action->changes)
    curl_easy_setopt(exchange->curl, CURLOPT_COPYPOSTFIELDS, buffer_text(&body));
  buffer_free(&body);
}

static bool perform(Exchange *exchange, Failure *failure) {
  CURL *curl = exchange->curl;
  const char *url = buffer_text(&exchange->url);
  char cause[CURL_ERROR_SIZE] = "";
  struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
  curl_easy_setopt(curl, CURLOPT_URL, url);
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
  curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
  curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, buffer_text(&exchange->token));
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)SILENT_SECONDS);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, exchange);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause);
  if (exchange->local) {
    // The address is this machine's own, which no proxy can reach and no certificate names.
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, 0L);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, 0L);
  }
  CURLcode code = curl_easy_perform(curl);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, NULL);
  curl_slist_free_all(headers);
  return code == CURLE_OK ||
         FAIL(failure, ERROR_SYSTEM, "%s: %s", url, *cause ? cause : curl_easy_strerror(code));
}

static void print_reply(const HostAction *action, const cJSON *reply) {
  const cJSON *rows = action->list ? cJSON_GetObjectItemCaseSensitive(reply, action->list) : NULL;
  double matched = json_get_number(reply, "matched"), next = json_get_number(reply, "next");
  if (rows)
    ctl_print_table(rows, action->columns);
  else if (matched > 0 || (matched == 0 && action->control != CONTROL_HIDE_NAME))
    printf("%s: done, %.0f matched\n", action->name, matched);
  else
    printf("%s: done\n", action->name);
  if (rows && matched > cJSON_GetArraySize(rows))
    fprintf(stderr, "%.0f in all; raise --limit for more\n", matched);
  if (json_get_number(reply, "unansweredNodes") > 0)
    fputs("some nodes did not answer, so the list may be incomplete\n", stderr);
  if (next > 0)
    fprintf(stderr, "for older ones, add --before %.0f\n", next);
}

static bool report(const HostAction *action, Exchange *exchange, Failure *failure) {
  long status = status_of(exchange);
  if (status == 200 && exchange->passes_through)
    return fflush(stdout) == 0 || FAIL(failure, ERROR_SYSTEM, "cannot write the output");
  cJSON *reply = json_parse(exchange->reply.bytes, exchange->reply.length, failure);
  const char *refusal = json_get_text(cJSON_GetObjectItemCaseSensitive(reply, "error"), "message");
  bool done = status == 200 && reply;
  if (done)
    print_reply(action, reply);
  else if (refusal)
    failure_set(failure, ERROR_SYSTEM, "%s", refusal);
  else
    failure_set(failure, ERROR_SYSTEM, "%s answered with status %ld, and not as tickd does",
                buffer_text(&exchange->url), status);
  cJSON_Delete(reply);
  return done;
}

bool ctl_run(const Arguments *arguments, Failure *failure) {
  if (arguments->operand_count == 0)
    return list_actions();
  const HostAction *action = host_action_find(arguments->operands[0], failure);
  unsigned given = 0;
  for (int field = 0; field < FIELD_COUNT; field++)
    given |= flag_text(arguments, host_field_names[field]) ? FIELD_BIT(field) : 0;
  if (!action || !host_action_accepts(action, given, "--", failure))
    return false;
  const char *path = flag_text(arguments, "config");
  Config *config = path ? config_read(path, failure) : config_new();
  if (!config)
    return false;
  curl_global_init(CURL_GLOBAL_DEFAULT);
  Exchange exchange = {curl_easy_init(), .passes_through = flag_text(arguments, "json") ||
                                                           (!action->changes && !action->columns)};
  bool done = find_daemon(arguments, state_folder(arguments, config), &exchange, failure);
  config_release(config);
  if (done) {
    buffer_printf(&exchange.url, "/v1/admin/%s", action->name);
    add_fields(arguments, action, &exchange);
    done = perform(&exchange, failure) && report(action, &exchange, failure);
  }
  curl_easy_cleanup(exchange.curl);
  curl_global_cleanup();
  buffer_free(&exchange.url);
  buffer_free(&exchange.token);
  buffer_free(&exchange.reply);
  return done;
}
