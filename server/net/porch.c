#include "net/porch.h"

#include <netinet/tcp.h>
#include <sys/poll.h>
#include <sys/queue.h>
#include <unistd.h>

#include "net/poll.h"
#include "proto/memory.h"
#include "proto/units.h"

enum {
  ROOM = 512,
  // The kernel queues no more than this for a slow reader, so what it reads next is fresh.
  KERNEL_UNSENT_BYTES = 32 * 1024,
  UNACKNOWLEDGED_MS = 45 * 1000,
};
#define WAITING_PATIENCE_NS (30 * SECOND_NS)
#define INSIDE_PATIENCE_NS (PORCH_REQUEST_SECONDS * SECOND_NS)
#define CROWDED_PATIENCE_NS (5 * SECOND_NS)

typedef enum { SILENT, WAITING, INSIDE, STAGE_COUNT } Stage;

typedef struct Guest {
  TAILQ_ENTRY(Guest) link;
  Porch *porch;
  Stage stage;
  int64_t since_ns;
  int fd;
  uv_poll_t *poll; // while silent
  struct lws *wsi; // once inside
} Guest;

struct Porch {
  uv_loop_t *loop;
  const SystemClock *clock;
  bool tls;
  TAILQ_HEAD(GuestQueue, Guest) stages[STAGE_COUNT]; // oldest first
  size_t counts[STAGE_COUNT];
};

Porch *porch_new(uv_loop_t *loop, const SystemClock *clock, bool tls) {
  Porch *porch = memory_zeroed(sizeof *porch);
  porch->loop = loop;
  porch->clock = clock;
  porch->tls = tls;
  for (int stage = 0; stage < STAGE_COUNT; stage++)
    TAILQ_INIT(&porch->stages[stage]);
  return porch;
}

void porch_free(Porch *porch) {
  free(porch);
}

size_t porch_count(const Porch *porch) {
  return porch->counts[SILENT] + porch->counts[WAITING] + porch->counts[INSIDE];
}

static Guest *enter(Porch *porch, Stage stage, int fd) {
  Guest *guest = memory_zeroed(sizeof *guest);
  *guest =
      (Guest){.porch = porch, .stage = stage, .since_ns = porch->clock->monotonic_ns(), .fd = fd};
  TAILQ_INSERT_TAIL(&porch->stages[stage], guest, link);
  porch->counts[stage]++;
  return guest;
}

// Returns its descriptor.
static int leave(Guest *guest) {
  int fd = guest->fd;
  TAILQ_REMOVE(&guest->porch->stages[guest->stage], guest, link);
  guest->porch->counts[guest->stage]--;
  poll_free(guest->poll);
  if (guest->wsi)
    lws_set_opaque_parent_data(guest->wsi, NULL);
  free(guest);
  return fd;
}

static void on_first_bytes(uv_poll_t *poll, int status, int events) {
  (void)status, (void)events;
  Guest *guest = poll->data;
  Porch *porch = guest->porch;
  enter(porch, WAITING, leave(guest));
}

void porch_add(Porch *porch, int fd) {
  uv_poll_t *poll = recv(fd, &(char){0}, 1, MSG_PEEK) < 0 ? poll_new(porch->loop, fd) : NULL;
  Guest *guest = enter(porch, poll ? SILENT : WAITING, fd);
  if (!poll)
    return;
  guest->poll = poll;
  poll->data = guest;
  uv_poll_start(poll, UV_READABLE, on_first_bytes);
}

void porch_leave(struct lws *wsi) {
  Guest *guest = lws_get_opaque_parent_data(wsi);
  if (guest)
    leave(guest);
}

static void set_tcp_option(int fd, int option, int value) {
  setsockopt(fd, IPPROTO_TCP, option, &value, sizeof value);
}

static void let_in(Porch *porch, int fd, struct lws_vhost *vhost) {
  // Handshakes for those who gave up waiting would keep the next ones waiting as long.
  if (porch->tls && poll(&(struct pollfd){fd, POLLRDHUP}, 1, 0) > 0) {
    close(fd);
    return;
  }
  set_tcp_option(fd, TCP_NODELAY, 1);
  set_tcp_option(fd, TCP_NOTSENT_LOWAT, KERNEL_UNSENT_BYTES);
  set_tcp_option(fd, TCP_USER_TIMEOUT, UNACKNOWLEDGED_MS);
  struct lws *wsi = lws_adopt_socket_vhost(vhost, fd); // closes it if that fails
  if (!wsi)
    return;
  Guest *guest = enter(porch, INSIDE, fd);
  guest->wsi = wsi;
  lws_set_opaque_parent_data(wsi, guest);
}

// Closes the oldest of a stage, if it has been there for `patience_ns`.
static bool throw_out(Porch *porch, Stage stage, int64_t patience_ns) {
  Guest *guest = TAILQ_FIRST(&porch->stages[stage]);
  // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot see that leave() unlinks a guest
  if (!guest || porch->clock->monotonic_ns() - guest->since_ns < patience_ns)
    return false;
  struct lws *wsi = guest->wsi;
  int fd = leave(guest);
  if (wsi)
    lws_set_timeout(wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
  else
    close(fd);
  return true;
}

bool porch_step(Porch *porch, struct lws_vhost *vhost) {
  // The newest goes in first, so that a crowd of dripping connections keeps no player waiting long.
  Guest *newest = TAILQ_LAST(&porch->stages[WAITING], GuestQueue);
  if (newest && porch->counts[INSIDE] < ROOM) {
    let_in(porch, leave(newest), vhost);
    return true;
  }
  return throw_out(porch, INSIDE, newest ? CROWDED_PATIENCE_NS : INSIDE_PATIENCE_NS) ||
         throw_out(porch, WAITING, WAITING_PATIENCE_NS) ||
         throw_out(porch, SILENT, WAITING_PATIENCE_NS);
}

void porch_drop_all(Porch *porch) {
  for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
    while (throw_out(porch, stage, 0))
      continue;
  }
}
