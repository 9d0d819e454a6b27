#include "net/porch.h"

#include <netinet/tcp.h>
#include <sys/queue.h>
#include <unistd.h>

#include "proto/memory.h"
#include "proto/units.h"

enum {
  ROOM = 512,
  // The kernel queues no more than this for a slow reader, so what it reads next is fresh.
  KERNEL_UNSENT_BYTES = 32 * 1024,
  UNACKNOWLEDGED_MS = 45 * 1000,
};
#define PATIENCE_NS (10 * SECOND_NS)
#define CROWDED_PATIENCE_NS (2 * SECOND_NS)

typedef struct Guest {
  TAILQ_ENTRY(Guest) link;
  int fd;
  struct lws *wsi; // NULL while it waits
  int64_t since_ns;
} Guest;

struct Porch {
  TAILQ_HEAD(GuestQueue, Guest) waiting, inside; // oldest first
  size_t waiting_count, inside_count;
};

Porch *porch_new(void) {
  Porch *porch = memory_zeroed(sizeof *porch);
  TAILQ_INIT(&porch->waiting);
  TAILQ_INIT(&porch->inside);
  return porch;
}

void porch_free(Porch *porch) {
  free(porch);
}

size_t porch_count(const Porch *porch) {
  return porch->waiting_count + porch->inside_count;
}

void porch_add(Porch *porch, int fd, int64_t now_ns) {
  Guest *guest = memory_zeroed(sizeof *guest);
  *guest = (Guest){.fd = fd, .since_ns = now_ns};
  TAILQ_INSERT_TAIL(&porch->waiting, guest, link);
  porch->waiting_count++;
}

void porch_leave(Porch *porch, struct lws *wsi) {
  Guest *guest = lws_get_opaque_parent_data(wsi);
  if (!guest)
    return;
  lws_set_opaque_parent_data(wsi, NULL);
  TAILQ_REMOVE(&porch->inside, guest, link);
  porch->inside_count--;
  free(guest);
}

static int take_waiting(Porch *porch, Guest *guest) {
  int fd = guest->fd;
  TAILQ_REMOVE(&porch->waiting, guest, link);
  porch->waiting_count--;
  free(guest);
  return fd;
}

static void set_tcp_option(int fd, int option, int value) {
  setsockopt(fd, IPPROTO_TCP, option, &value, sizeof value);
}

static void let_in(Porch *porch, int fd, struct lws_vhost *vhost, int64_t now_ns) {
  set_tcp_option(fd, TCP_NODELAY, 1);
  set_tcp_option(fd, TCP_NOTSENT_LOWAT, KERNEL_UNSENT_BYTES);
  set_tcp_option(fd, TCP_USER_TIMEOUT, UNACKNOWLEDGED_MS);
  struct lws *wsi = lws_adopt_socket_vhost(vhost, fd); // closes it if that fails
  if (!wsi)
    return;
  Guest *guest = memory_zeroed(sizeof *guest);
  *guest = (Guest){.wsi = wsi, .since_ns = now_ns};
  lws_set_opaque_parent_data(wsi, guest);
  TAILQ_INSERT_TAIL(&porch->inside, guest, link);
  porch->inside_count++;
}

static void throw_out(Porch *porch, struct lws *wsi) {
  porch_leave(porch, wsi);
  lws_set_timeout(wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
}

// The newest goes in first, so that a crowd of idle connections does not keep a player waiting.
bool porch_step(Porch *porch, struct lws_vhost *vhost, int64_t now_ns) {
  Guest *waiting = TAILQ_FIRST(&porch->waiting), *inside = TAILQ_FIRST(&porch->inside);
  if (waiting && porch->inside_count < ROOM)
    let_in(porch, take_waiting(porch, TAILQ_LAST(&porch->waiting, GuestQueue)), vhost, now_ns);
  else if (inside && now_ns - inside->since_ns >= (waiting ? CROWDED_PATIENCE_NS : PATIENCE_NS))
    throw_out(porch, inside->wsi);
  else if (waiting && now_ns - waiting->since_ns >= PATIENCE_NS)
    close(take_waiting(porch, waiting));
  else
    return false;
  return true;
}

void porch_drop_all(Porch *porch) {
  while (!TAILQ_EMPTY(&porch->waiting))
    close(take_waiting(porch, TAILQ_FIRST(&porch->waiting)));
  while (!TAILQ_EMPTY(&porch->inside))
    throw_out(porch, TAILQ_FIRST(&porch->inside)->wsi);
}
