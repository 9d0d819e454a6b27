#include "net/worker.h"

#include <openssl/err.h>
#include <pthread.h>
#include <strings.h>
#include <unistd.h>

#include "base/tls_trace.h"
#include "net/pace.h"
#include "net/porch.h"
#include "net/request.h"
#include "net/websocket.h"
#include "proto/memory.h"

enum {
  // Each connection has a buffer of this size, and it is the most that one read takes.
  READ_BYTES = 192,
  // libwebsockets 4.3.3 drops a connection if one TLS record takes it more than 10 reads.
  TLS_READ_BYTES = 2048,
  WRITE_BYTES = 1024 * 1024,
  HEADER_BYTES = 16 * 1024,
};
#define STOP_GRACE_NS SECOND_NS
#define PORCH_TURN_NS MILLISECOND_NS
#define PORCH_LOOK_NS (100 * MILLISECOND_NS)
// How long a poll may go on between two ticks. Messages get more of the time than connections do:
// an input that is read late misses its prediction, and the correction would make others late.
#define CATCH_UP_NS (2 * MILLISECOND_NS)
#define CATCH_UP_READING_NS (10 * MILLISECOND_NS)

typedef enum { WORKER_RUNNING, WORKER_STOPPING, WORKER_DROPPING, WORKER_DRAINED } WorkerPhase;

struct Worker {
  Site *site;
  Hall *hall;
  const SystemClock *clock;
  pthread_t thread;
  bool started;
  uv_loop_t loop;
  uv_prepare_t turn;
  uv_timer_t alarm;
  uv_async_t wake;
  Mailbox *mailbox;
  struct lws_protocols protocols[2];
  struct lws_context *context;
  struct lws_vhost *vhost;
  Sockets *sockets;
  Requests requests;
  Porch *porch;
  Pace pace;
  int64_t spare_ns, urgent_ns, ticked_ns, next_tick_ns, grace_ends_ns;
  _Atomic WorkerPhase phase;
  Task stop, quit;
};

static void tick(Worker *worker) {
  worker->next_tick_ns = hall_tick(worker->hall);
  sockets_flush(worker->sockets);
  worker->urgent_ns = hall_next_urgent_ns(worker->hall, 2 * PACE_NS);
  worker->ticked_ns = worker->clock->monotonic_ns();
}

// One poll may bring thousands of messages or handshakes. Rounds do not wait for the last of them.
static void catch_up(Worker *worker, int64_t after_ns) {
  int64_t now_ns = worker->clock->monotonic_ns();
  if (now_ns >= worker->urgent_ns ||
      (now_ns >= worker->next_tick_ns && now_ns - worker->ticked_ns >= after_ns))
    tick(worker);
}

static int on_handshake(SSL *connection, void *context) {
  Worker *worker = context;
  catch_up(worker, CATCH_UP_NS);
  ERR_clear_error();
  return tls_present(worker->site->tls, connection);
}

static void set_up_tls(Worker *worker, SSL_CTX *context) {
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
  tls_trace_follow(context);
  SSL_CTX_set_cert_cb(context, on_handshake, worker);
}

static bool may_upgrade(Worker *worker, struct lws *wsi, const char *protocol) {
  if (strcasecmp(protocol, "websocket") != 0 || !has_whole_request_line(wsi) ||
      strcmp(header_value(wsi, WSI_TOKEN_GET_URI).text, "/v1/play") != 0)
    return false;
  Caller caller;
  caller_read(&caller, wsi, worker->site);
  return !*caller.origin.text || (caller.origin_allowed && caller.knows_site_by_name);
}

static int on_socket_event(Worker *worker, struct lws *wsi, enum lws_callback_reasons reason,
                           Socket *socket, void *bytes, size_t length) {
  Caller caller;
  switch (reason) {
  case LWS_CALLBACK_RECEIVE:
    worker->pace.hurried |= !socket_received(socket, bytes, length);
    catch_up(worker, CATCH_UP_READING_NS);
    return 0;
  case LWS_CALLBACK_ESTABLISHED:
    caller_read(&caller, wsi, worker->site);
    porch_leave(wsi);
    socket_opened(socket, worker->sockets, wsi, caller.address.text);
    worker->pace.hurried = true;
    catch_up(worker, CATCH_UP_NS);
    return 0;
  case LWS_CALLBACK_RECEIVE_PONG:
    socket_ponged(socket, bytes, length);
    return 0;
  case LWS_CALLBACK_SERVER_WRITEABLE:
    return socket_writable(socket) ? 0 : -1;
  case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
    return socket_peer_closing(socket) ? 0 : -1;
  case LWS_CALLBACK_CLOSED:
    if (socket)
      socket_closed(socket);
    catch_up(worker, CATCH_UP_NS);
    return 0;
  default:
    return 0;
  }
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *bytes,
                    size_t length) {
  Worker *worker = wsi ? lws_context_user(lws_get_context(wsi)) : NULL;
  if (!worker)
    return 0;
  switch (reason) {
  case LWS_CALLBACK_OPENSSL_LOAD_EXTRA_SERVER_VERIFY_CERTS:
    set_up_tls(worker, user);
    return 0;
  case LWS_CALLBACK_CLOSED_HTTP:
  case LWS_CALLBACK_WSI_DESTROY:
    porch_leave(wsi);
    request_connection_gone(wsi);
    catch_up(worker, CATCH_UP_NS);
    return 0;
  case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
    // With the protocol's name blanked, libwebsockets goes on as for any request, and the routes
    // say what is wrong. That also serves clients that offer h2c, as Java's does.
    if (!may_upgrade(worker, wsi, bytes))
      *(char *)bytes = '-';
    return 0;
  case LWS_CALLBACK_HTTP:
  case LWS_CALLBACK_HTTP_BODY:
    if (reason == LWS_CALLBACK_HTTP ? request_begin(&worker->requests, wsi)
                                    : request_body_arrived(wsi, bytes, length))
      porch_leave(wsi);
    catch_up(worker, CATCH_UP_NS);
    return 0;
  default:
    return on_socket_event(worker, wsi, reason, user, bytes, length);
  }
}

static void wind_down(Worker *worker, int64_t now_ns) {
  size_t connections =
      porch_count(worker->porch) + sockets_count(worker->sockets) + worker->requests.count;
  if (worker->phase == WORKER_STOPPING && (connections == 0 || now_ns >= worker->grace_ends_ns)) {
    worker->phase = WORKER_DROPPING;
    porch_drop_all(worker->porch);
    sockets_drop_all(worker->sockets);
    requests_drop_all(&worker->requests);
  }
  if (worker->phase == WORKER_DROPPING && worker->requests.count == 0)
    worker->phase = WORKER_DRAINED;
  worker->next_tick_ns = min_i64(worker->next_tick_ns, now_ns + 2 * MILLISECOND_NS);
}

// Letting a connection in runs its TLS handshake, so that gets only the time that players leave
// over, in short turns. It is no part of the load either, or a crowd would have itself refused, and
// come back. Returns whether more may be waiting.
static bool tend_porch(Worker *worker) {
  int64_t began_ns = worker->clock->monotonic_ns(), now_ns = began_ns;
  if (!pace_take_spare_time(&worker->pace, began_ns))
    return porch_count(worker->porch) > 0;
  while (now_ns - began_ns < PORCH_TURN_NS && porch_step(worker->porch, worker->vhost)) {
    worker->pace.hurried = true;
    now_ns = worker->clock->monotonic_ns();
  }
  worker->spare_ns += now_ns - began_ns;
  return now_ns - began_ns >= PORCH_TURN_NS;
}

// Waking the loop is all it takes: on_turn comes next.
static void on_alarm(uv_timer_t *alarm) {
  (void)alarm;
}

// Sets the loop to wake at `wake_ns`, or sooner for input.
static void sleep_until(Worker *worker, int64_t wake_ns) {
  int64_t now_ns = worker->clock->monotonic_ns();
  worker->pace.hurried |= wake_ns <= now_ns;
  int64_t rest_ns = pace_rest_ns(&worker->pace, now_ns, sockets_count(worker->sockets));
  if (rest_ns > 0)
    rest_ns = min_i64(rest_ns, hall_next_urgent_ns(worker->hall, 2 * PACE_NS) - now_ns);
  if (rest_ns > 0) {
    nanosleep(&(struct timespec){.tv_nsec = rest_ns}, NULL);
    int64_t woke_ns = worker->clock->monotonic_ns();
    worker->spare_ns += woke_ns - now_ns;
    now_ns = woke_ns;
  }
  pace_polled(&worker->pace, now_ns);
  if (sockets_sweep(worker->sockets, uv_backend_fd(&worker->loop)))
    wake_ns = now_ns; // the answers wait for the next turn
  uv_update_time(&worker->loop);
  int64_t wait_ms = (max_i64(wake_ns - now_ns, 0) + MILLISECOND_NS - 1) / MILLISECOND_NS;
  uv_timer_start(&worker->alarm, on_alarm, (uint64_t)wait_ms, 0);
}

// Runs in every turn of the loop, just before it polls.
static void on_turn(uv_prepare_t *turn) {
  Worker *worker = turn->data;
  mailbox_drain(worker->mailbox);
  if (uv_is_closing((uv_handle_t *)turn))
    return;
  // Dropping a connection gives the hall work, and the hall answers requests.
  bool more = tend_porch(worker);
  more |= sockets_tend(worker->sockets, worker->clock->monotonic_ns());
  tick(worker);
  hall_note_idle(worker->hall, worker->spare_ns + (int64_t)uv_metrics_idle_time(&worker->loop));
  more |= requests_tend(&worker->requests, worker->ticked_ns);
  if (worker->phase != WORKER_RUNNING)
    wind_down(worker, worker->ticked_ns);

  int64_t longest_ns = porch_count(worker->porch) ? PORCH_LOOK_NS : SECOND_NS;
  sleep_until(worker, min_i64(worker->next_tick_ns, worker->ticked_ns + (more ? 0 : longest_ns)));
}

static void wake(void *worker) {
  uv_async_send(&((Worker *)worker)->wake);
}

static void run_stop(Task *task) {
  Worker *worker = CONTAINER_OF(task, Worker, stop);
  hall_stop(worker->hall);
  sockets_stop(worker->sockets);
  worker->grace_ends_ns = worker->clock->monotonic_ns() + STOP_GRACE_NS;
  worker->phase = WORKER_STOPPING;
}

static void run_quit(Task *task) {
  Worker *worker = CONTAINER_OF(task, Worker, quit);
  mailbox_set_wake(hall_mailbox(worker->hall), NULL, NULL);
  mailbox_set_wake(worker->mailbox, NULL, NULL);
  uv_close((uv_handle_t *)&worker->turn, NULL);
  uv_close((uv_handle_t *)&worker->alarm, NULL);
  uv_close((uv_handle_t *)&worker->wake, NULL);
  uv_stop(&worker->loop);
}

static bool open_context(Worker *worker) {
  // Its own pings are off: see websocket.c.
  static const lws_retry_bo_t no_pings = {0};
  worker->protocols[0] = (struct lws_protocols){"tickd", on_event, socket_size,
                                                worker->site->tls ? TLS_READ_BYTES : READ_BYTES,
                                                .tx_packet_size = WRITE_BYTES};
  struct lws_context_creation_info info = {.options = LWS_SERVER_OPTION_LIBUV |
                                                      LWS_SERVER_OPTION_EXPLICIT_VHOSTS,
                                           .port = CONTEXT_PORT_NO_LISTEN_SERVER,
                                           .protocols = worker->protocols,
                                           .foreign_loops = (void *[]){&worker->loop},
                                           .pcontext = &worker->context,
                                           .user = worker,
                                           .uid = -1,
                                           .gid = -1,
                                           .alpn = "http/1.1",
                                           .max_http_header_data = HEADER_BYTES,
                                           .timeout_secs = PORCH_REQUEST_SECONDS,
                                           .retry_and_idle_policy = &no_pings};
  if (worker->site->tls) {
    info.options |= LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT | LWS_SERVER_OPTION_CREATE_VHOST_SSL_CTX;
    // Or else it makes its own, loads every root certificate into it, and leaks it.
    info.provided_client_ssl_ctx = tls_unused_context(worker->site->tls);
  }
  lws_set_log_level(0, NULL);
  worker->context = lws_create_context(&info);
  return worker->context && (worker->vhost = lws_create_vhost(worker->context, &info));
}

Worker *worker_new(Site *site, Hall *hall, Failure *failure) {
  Worker *worker = memory_zeroed(sizeof *worker);
  int error = uv_loop_init(&worker->loop);
  if (error || (error = uv_async_init(&worker->loop, &worker->wake, NULL))) {
    failure_set(failure, ERROR_SYSTEM, "cannot start a worker: %s", uv_strerror(error));
    free(worker);
    return NULL;
  }
  uv_loop_configure(&worker->loop, UV_METRICS_IDLE_TIME);
  worker->site = site;
  worker->hall = hall;
  worker->clock = site->contest->clock;
  worker->mailbox = mailbox_new();
  worker->porch = porch_new(&worker->loop, worker->clock, site->tls != NULL);
  worker->sockets = sockets_new(hall);
  worker->stop.run = run_stop;
  worker->quit.run = run_quit;
  requests_init(&worker->requests, site, hall, &worker->loop, worker->mailbox);
  uv_timer_init(&worker->loop, &worker->alarm);
  uv_prepare_init(&worker->loop, &worker->turn);
  worker->turn.data = worker;
  if (open_context(worker))
    return worker;
  failure_set(failure, ERROR_SYSTEM,
              "cannot start libwebsockets on libuv; is libwebsockets-evlib-uv installed?");
  worker_free(worker);
  return NULL;
}

static void *run(void *context) {
  Worker *worker = context;
  uv_run(&worker->loop, UV_RUN_DEFAULT);
  return NULL;
}

void worker_start(Worker *worker) {
  mailbox_set_wake(hall_mailbox(worker->hall), wake, worker);
  mailbox_set_wake(worker->mailbox, wake, worker);
  uv_prepare_start(&worker->turn, on_turn);
  if (pthread_create(&worker->thread, NULL, run, worker) != 0)
    abort();
  pthread_setname_np(worker->thread, "tickd-worker");
  worker->started = true;
}

typedef struct {
  Task task;
  Worker *worker;
  int fd;
} Adoption;

static void run_adoption(Task *task) {
  Adoption *adoption = (Adoption *)task;
  porch_add(adoption->worker->porch, adoption->fd);
  free(adoption);
}

void worker_adopt(Worker *worker, int fd) {
  Adoption *adoption = memory_zeroed(sizeof *adoption);
  *adoption = (Adoption){{.run = run_adoption}, worker, fd};
  mailbox_post(worker->mailbox, &adoption->task);
}

void worker_stop(Worker *worker) {
  mailbox_post(worker->mailbox, &worker->stop);
}

bool worker_is_drained(Worker *worker) {
  return worker->phase == WORKER_DRAINED;
}

void worker_free(Worker *worker) {
  if (worker->started) {
    mailbox_post(worker->mailbox, &worker->quit);
    pthread_join(worker->thread, NULL);
  } else {
    run_quit(&worker->quit);
    uv_run(&worker->loop, UV_RUN_NOWAIT);
  }
  // On a loop that is not its own, a context is destroyed in two steps, with a run between them.
  for (int step = 0; step < 2; step++) {
    if (worker->context)
      lws_context_destroy(worker->context);
    uv_run(&worker->loop, UV_RUN_DEFAULT);
  }
  uv_loop_close(&worker->loop);
  porch_free(worker->porch);
  sockets_free(worker->sockets);
  mailbox_free(worker->mailbox);
  free(worker);
}
