#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "base/log.h"
#include "cli/commands.h"
#include "cli/config_file.h"
#include "cli/whereabouts.h"
#include "games/catalog.h"
#include "net/server.h"
#include "store/folder.h"

enum { MAX_WORKERS = 256, SPARE_DESCRIPTORS = 4096 };

typedef struct {
  Config *config;
  const char *state_dir, *node;
  struct utsname machine;
  long workers;
  ServerOptions server;
} Serve;

static const char *choose(const char *flag, const char *setting, const char *fallback) {
  return flag ? flag : setting ? setting : fallback;
}

// Each worker's libwebsockets takes 16 bytes for every descriptor that the limit allows, so it is
// set to what the sessions and their spectators can use and not to the most there is.
static void set_descriptor_limit(int max_sessions) {
  struct rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  rlim_t wanted = (rlim_t)max_sessions + max_sessions / 4 + LIMIT_HEAT_SIZE + SPARE_DESCRIPTORS;
  limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

static void on_ready(void *context, const char *url) {
  Serve *serve = context;
  const ServerSettings *settings = &serve->config->server;
  Address bound = listener_address(serve->server.listener);
  char everywhere[sizeof "[::]:65535"];
  snprintf(everywhere, sizeof everywhere, "[::]:%d", listener_port(serve->server.listener));
  char *link = players_url(settings, address_is_any(bound) ? everywhere : strstr(url, "//") + 2);
  Failure failure;
  // `tickd ctl` finds the daemon by its address.
  if (!folder_write_line(serve->state_dir, PLAYERS_URL_FILE, link, &failure) ||
      !folder_write_line(serve->state_dir, "address", url, &failure))
    LOG(LOG_LEVEL_WARNING, "address_not_written", "cause", failure.message);
  printf("tickd is ready: %s/", url);
  if (address_is_any(bound))
    printf(" (listening on %s, every interface)", address_format(bound).text);
  if (strcmp(link, url) != 0)
    printf("\nPlayers on other devices open %s/", link);
  // Without public_url, the console makes its links and QR codes from its own address.
  printf("\nThe host's console is %s/host, and its token is in %s/admin-token\n",
         settings->public_url ? url : link, serve->state_dir);
  fflush(stdout);
  free(link);
}

static bool run_contest(Serve *serve, Failure *failure) {
  StoreOptions options = {serve->state_dir,
                          serve->config->server.store,
                          &real_clock,
                          .daemon = true,
                          .node_name = serve->node,
                          .budget_bytes = (int64_t)serve->config->server.storage_budget_mb << 20};
  Store *store = store_open(&options, failure);
  Contest *contest = store ? contest_new(store, serve->config, game_catalog, &real_clock,
                                         (int)serve->workers, failure)
                           : NULL;
  serve->server.contest = contest;
  bool served = contest && server_run(&serve->server, failure);
  if (contest) {
    folder_write_line(serve->state_dir, "address", NULL, &(Failure){0});
    folder_write_line(serve->state_dir, PLAYERS_URL_FILE, NULL, &(Failure){0});
    contest_free(contest);
  } else {
    listener_close(serve->server.listener);
  }
  if (store)
    store_close(store);
  return served;
}

static bool run_configured(Serve *serve, const Arguments *arguments, Failure *failure) {
  const ServerSettings *settings = &serve->config->server;
  serve->workers =
      settings->workers ? settings->workers : min_i64(uv_available_parallelism(), MAX_WORKERS);
  if (!flag_whole(arguments, "workers", 1, MAX_WORKERS, &serve->workers, failure))
    return false;
  if (settings->tls_certificate) {
    serve->server.tls = tls_new();
    if (!tls_load(serve->server.tls, settings->tls_certificate, settings->tls_key, failure))
      return false;
  }
  serve->state_dir = state_folder(arguments, serve->config);
  uname(&serve->machine);
  serve->node = choose(flag_text(arguments, "node"), settings->node, serve->machine.nodename);
  set_descriptor_limit(settings->max_sessions);
  // Listening comes first, so that players who arrive during recovery wait and are not refused.
  serve->server.listener = listener_open(
      choose(flag_text(arguments, "listen"), settings->listen, DEFAULT_LISTEN), failure);
  return serve->server.listener && run_contest(serve, failure);
}

static bool run_serve(const Arguments *arguments, Failure *failure) {
  server_hold_signals();
  Serve serve = {.config = config_read(flag_text(arguments, "config"), failure),
                 .server = {.read_config = config_read, .ready = on_ready, .context = &serve}};
  bool served = serve.config && run_configured(&serve, arguments, failure);
  tls_free(serve.server.tls);
  config_release(serve.config);
  return served;
}

const Command serve_commands[] = {
    {"serve", NULL, "Run the daemon. SIGHUP reloads the config; SIGTERM stops it", run_serve,
     .flags = {{"config", "FILE", "the challenges to serve (default: the demo)"},
               {"listen", "HOST:PORT", "where to listen (default: " DEFAULT_LISTEN ")"},
               STATE_FLAG,
               {"node", "NAME", "this daemon's name in a cluster (default: the host name)"},
               {"workers", "N", "threads that run rounds (default: one for each core)"}}},
    {0},
};
