#include "net/server.h"

#include <systemd/sd-daemon.h>

#include "base/log.h"
#include "net/host_audit.h"
#include "net/webhooks.h"
#include "net/worker.h"
#include "proto/memory.h"

enum { WIND_DOWN_STEP_MS = 2, GIVE_UP_MS = 5000, WATCHDOG_FEEDS = 4, MEMBERSHIP_CHECK_MS = 100 };

static const int handled_signals[] = {SIGTERM, SIGINT, SIGHUP};

typedef struct {
  Site site;
  const ServerOptions *options;
  uv_loop_t loop;
  uv_signal_t signals[COUNT_OF(handled_signals)];
  uv_async_t wake;
  uv_timer_t watchdog, membership, wind_down;
  Failure cast_out;
  Worker **workers;
  int worker_count, next_worker;
  bool stopping;
  uint64_t give_up_ms;
} Server;

static void mask_signals(int how) {
  sigset_t set;
  sigemptyset(&set);
  for (size_t i = 0; i < COUNT_OF(handled_signals); i++)
    sigaddset(&set, handled_signals[i]);
  pthread_sigmask(how, &set, NULL);
}

void server_hold_signals(void) {
  mask_signals(SIG_BLOCK);
  signal(SIGPIPE, SIG_IGN);
  // A write past the limit on file size then fails, and the store says so.
  signal(SIGXFSZ, SIG_IGN);
}

static bool differs(const char *a, const char *b) {
  return a && b ? strcmp(a, b) != 0 : a != b;
}

static bool may_replace(const Site *site, const ServerSettings *old, const ServerSettings *next,
                        Failure *failure) {
  if (!site->tls != !next->tls_certificate)
    return FAIL(failure, ERROR_BAD_CONFIG, "turning TLS on or off takes a restart");
  if (differs(old->listen, next->listen) || differs(old->state_dir, next->state_dir) ||
      differs(old->store, next->store) || differs(old->node, next->node) ||
      old->workers != next->workers || old->storage_budget_mb != next->storage_budget_mb)
    LOG(LOG_LEVEL_WARNING, "restart_needed", "cause",
        "listen, state, store, storage_budget_mb, node and workers change at the next start");
  return !site->tls || tls_load(site->tls, next->tls_certificate, next->tls_key, failure);
}

static bool reload(Site *site, Failure *failure) {
  Server *server = CONTAINER_OF(site, Server, site);
  sd_notify(0, "RELOADING=1");
  Config *old = contest_config(site->contest);
  Config *next = server->options->read_config(old->path, failure);
  bool usable = next && may_replace(site, &old->server, &next->server, failure);
  if (usable) {
    contest_set_config(site->contest, next);
    LOG(LOG_LEVEL_INFO, "reloaded");
  } else {
    LOG(LOG_LEVEL_ERROR, "reload_failed", "cause", failure->message);
  }
  config_release(next);
  config_release(old);
  sd_notify(0, server->stopping ? "STOPPING=1" : "READY=1");
  return usable;
}

static void on_accepted(void *context, int fd) {
  Server *server = context;
  worker_adopt(server->workers[server->next_worker], fd);
  server->next_worker = (server->next_worker + 1) % server->worker_count;
}

static void on_wake(uv_async_t *wake) {
  mailbox_drain(((Server *)wake->loop->data)->site.main_mailbox);
}

static void wake(void *server) {
  uv_async_send(&((Server *)server)->wake);
}

static void on_watchdog(uv_timer_t *timer) {
  if (site_is_ticking(&((Server *)timer->loop->data)->site))
    sd_notify(0, "WATCHDOG=1");
}

static void close_handle(uv_handle_t *handle, void *unused) {
  (void)unused;
  if (!uv_is_closing(handle))
    uv_close(handle, NULL);
}

static void on_wind_down(uv_timer_t *timer) {
  Server *server = timer->loop->data;
  if (uv_now(&server->loop) >= server->give_up_ms) {
    server->give_up_ms = UINT64_MAX;
    store_give_up(server->site.contest->store);
  }
  for (int i = 0; i < server->worker_count; i++) {
    if (!worker_is_drained(server->workers[i]))
      return;
  }
  if (!contest_idle(server->site.contest))
    return;
  // Without its handle, a second SIGTERM would kill the process before the store is closed.
  mask_signals(SIG_BLOCK);
  mailbox_set_wake(server->site.main_mailbox, NULL, NULL);
  uv_walk(&server->loop, close_handle, NULL);
}

static void stop(Server *server) {
  server->stopping = true;
  sd_notify(0, "STOPPING=1");
  listener_close(server->options->listener);
  for (int i = 0; i < server->worker_count; i++)
    worker_stop(server->workers[i]);
  server->give_up_ms = uv_now(&server->loop) + GIVE_UP_MS;
  uv_timer_start(&server->wind_down, on_wind_down, WIND_DOWN_STEP_MS, WIND_DOWN_STEP_MS);
}

static void on_membership_check(uv_timer_t *timer) {
  Server *server = timer->loop->data;
  if (server->stopping || contest_is_member(server->site.contest, &server->cast_out))
    return;
  store_give_up(server->site.contest->store);
  stop(server);
}

static void on_signal(uv_signal_t *handle, int number) {
  Server *server = handle->loop->data;
  if (server->stopping)
    return;
  if (number == SIGHUP) {
    Failure failure = {0};
    host_audit_signal(server->site.contest,
                      reload(&server->site, &failure) ? &(Failure){0} : &failure);
  } else {
    stop(server);
  }
}

static void announce(const Server *server) {
  const ServerOptions *options = server->options;
  Address address = listener_address(options->listener);
  AddressText host = address_format(address);
  if (address_is_any(address))
    host = IN6_IS_ADDR_V4MAPPED(&address) ? (AddressText){"127.0.0.1"} : (AddressText){"::1"};
  Buffer url = {0};
  buffer_printf(&url, strchr(host.text, ':') ? "%s://[%s]:%d" : "%s://%s:%d",
                options->tls ? "https" : "http", host.text, listener_port(options->listener));
  options->ready(options->context, buffer_text(&url));
  sd_notifyf(0, "READY=1\nSTATUS=Serving %s", buffer_text(&url));
  buffer_free(&url);
}

static void serve(Server *server) {
  uv_loop_t *loop = &server->loop;
  if (uv_loop_init(loop) || uv_async_init(loop, &server->wake, on_wake))
    abort();
  loop->data = server;
  mailbox_set_wake(server->site.main_mailbox, wake, server);
  uv_timer_init(loop, &server->wind_down);
  uv_timer_init(loop, &server->watchdog);
  uv_timer_init(loop, &server->membership);
  if (store_is_shared(server->site.contest->store))
    uv_timer_start(&server->membership, on_membership_check, 0, MEMBERSHIP_CHECK_MS);
  uint64_t watchdog_us;
  if (sd_watchdog_enabled(0, &watchdog_us) > 0)
    uv_timer_start(&server->watchdog, on_watchdog, 1, watchdog_us / 1000 / WATCHDOG_FEEDS + 1);
  for (size_t i = 0; i < COUNT_OF(handled_signals); i++) {
    uv_signal_init(loop, &server->signals[i]);
    uv_signal_start(&server->signals[i], on_signal, handled_signals[i]);
  }
  Webhooks *webhooks = webhooks_start(server->site.contest);
  for (int i = 0; i < server->worker_count; i++)
    worker_start(server->workers[i]);
  listener_start(server->options->listener, loop, on_accepted, server);
  announce(server);
  mask_signals(SIG_UNBLOCK);
  uv_run(loop, UV_RUN_DEFAULT);
  uv_loop_close(loop);
  webhooks_stop(webhooks);
}

// The halls must be stopped even though no worker ever drove them.
static void abandon(Server *server) {
  Contest *contest = server->site.contest;
  listener_close(server->options->listener);
  store_give_up(contest->store);
  for (int i = 0; i < contest->hall_count; i++)
    hall_stop(contest->halls[i]);
  while (!contest_idle(contest)) {
    for (int i = 0; i < contest->hall_count; i++)
      hall_tick(contest->halls[i]);
    uv_sleep(WIND_DOWN_STEP_MS);
  }
}

bool server_run(const ServerOptions *options, Failure *failure) {
  Contest *contest = options->contest;
  Server server = {.site = {contest, options->tls, listener_is_loopback(options->listener),
                            contest->clock->calendar_ms(), mailbox_new(), reload},
                   .options = options,
                   .workers = memory_zeroed(contest->hall_count * sizeof(Worker *))};
  while (server.worker_count < contest->hall_count &&
         (server.workers[server.worker_count] =
              worker_new(&server.site, contest->halls[server.worker_count], failure)))
    server.worker_count++;
  bool complete = server.worker_count == contest->hall_count;
  if (complete)
    serve(&server);
  else
    abandon(&server);
  for (int i = 0; i < server.worker_count; i++)
    worker_free(server.workers[i]);
  free(server.workers);
  mailbox_free(server.site.main_mailbox);
  if (server.cast_out.code)
    *failure = server.cast_out;
  return complete && !server.cast_out.code;
}
