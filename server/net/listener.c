#include "net/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/log.h"
#include "proto/memory.h"

enum {
  MAX_SOCKETS = 8,
  BACKLOG = 65535, // the kernel lowers it to net.core.somaxconn
  ACCEPTS_PER_TURN = 128,
  // Connections leave this many descriptors to the database, the config file and webhooks.
  RESERVED_DESCRIPTORS = 64,
  RETRY_MS = 100,
  WARNING_GAP_MS = 60 * 1000,
};

struct Listener {
  int fds[MAX_SOCKETS], count;
  uv_poll_t polls[MAX_SOCKETS];
  uv_timer_t retry;
  int open_handles;
  int fd_ceiling;
  uint64_t quiet_until_ms;
  void (*accepted)(void *context, int fd);
  void *context;
};

static struct addrinfo *resolve(const char *host_and_port, Failure *failure) {
  const char *port = address_port(host_and_port);
  if (!port) {
    failure_set(failure, ERROR_BAD_FIELD,
                "cannot listen on \"%s\": write HOST:PORT, such as 127.0.0.1:7400", host_and_port);
    return NULL;
  }
  size_t length = (size_t)(port - 1 - host_and_port);
  bool bracketed = length >= 2 && host_and_port[0] == '[' && host_and_port[length - 1] == ']';
  char *host = memory_copy(host_and_port + bracketed, length - 2 * bracketed);
  struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *found = NULL;
  int error = getaddrinfo(*host ? host : "127.0.0.1", port, &hints, &found);
  free(host);
  if (error)
    failure_set(failure, ERROR_SYSTEM, "cannot listen on %s: %s", host_and_port,
                gai_strerror(error));
  return error ? NULL : found;
}

static int bind_socket(const char *host_and_port, Failure *failure) {
  struct addrinfo *found = resolve(host_and_port, failure);
  if (!found)
    return -1;
  // Of a name's addresses, IPv4 is the one that every client can reach.
  const struct addrinfo *chosen = found;
  while (chosen && chosen->ai_family != AF_INET)
    chosen = chosen->ai_next;
  chosen = chosen ? chosen : found;
  int fd = socket(chosen->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) < 0 ||
      bind(fd, chosen->ai_addr, chosen->ai_addrlen) < 0 || listen(fd, BACKLOG) < 0) {
    failure_set(failure, ERROR_SYSTEM, "cannot listen on %s: %s", host_and_port, strerror(errno));
    close(fd);
    fd = -1;
  }
  freeaddrinfo(found);
  return fd;
}

static bool take_passed_sockets(Listener *listener, int count, Failure *failure) {
  if (count > MAX_SOCKETS)
    return FAIL(failure, ERROR_SYSTEM, "systemd passed more than %d sockets", MAX_SOCKETS);
  for (int fd = SD_LISTEN_FDS_START; fd < SD_LISTEN_FDS_START + count; fd++) {
    if (sd_is_socket_inet(fd, AF_UNSPEC, SOCK_STREAM, 1, 0) <= 0)
      return FAIL(
          failure, ERROR_SYSTEM,
          "systemd passed no listening TCP socket: use ListenStream=HOST:PORT and Accept=no");
    listener->fds[listener->count++] = fd;
  }
  return true;
}

Listener *listener_open(const char *host_and_port, Failure *failure) {
  Listener *listener = memory_zeroed(sizeof *listener);
  int passed = sd_listen_fds(1);
  if (passed > 0 ? take_passed_sockets(listener, passed, failure)
                 : (listener->fds[listener->count++] = bind_socket(host_and_port, failure)) >= 0)
    return listener;
  free(listener);
  return NULL;
}

static struct sockaddr_storage bound_to(int fd) {
  struct sockaddr_storage bound = {0};
  getsockname(fd, (struct sockaddr *)&bound, &(socklen_t){sizeof bound});
  return bound;
}

Address listener_address(const Listener *listener) {
  struct sockaddr_storage bound = bound_to(listener->fds[0]);
  return address_of_socket(&bound);
}

int listener_port(const Listener *listener) {
  struct sockaddr_storage bound = bound_to(listener->fds[0]);
  // The port is at the same place in both families.
  return ntohs(((struct sockaddr_in *)&bound)->sin_port);
}

bool listener_is_loopback(const Listener *listener) {
  for (int i = 0; i < listener->count; i++) {
    struct sockaddr_storage bound = bound_to(listener->fds[i]);
    if (!address_is_loopback(address_of_socket(&bound)))
      return false;
  }
  return true;
}

static void warn(Listener *listener, const char *cause) {
  uint64_t now_ms = uv_now(listener->retry.loop);
  if (now_ms < listener->quiet_until_ms)
    return;
  listener->quiet_until_ms = now_ms + WARNING_GAP_MS;
  LOG(LOG_LEVEL_WARNING, "connections_refused", "cause", cause);
}

static void on_readable(uv_poll_t *poll, int status, int events);

static void start_polls(uv_timer_t *retry) {
  Listener *listener = retry->data;
  for (int i = 0; i < listener->count; i++)
    uv_poll_start(&listener->polls[i], UV_READABLE, on_readable);
}

static void on_readable(uv_poll_t *poll, int status, int events) {
  (void)status, (void)events;
  Listener *listener = poll->data;
  for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
    int fd =
        accept4(listener->fds[poll - listener->polls], NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd >= listener->fd_ceiling) {
      // The kernel gives out the lowest free descriptor, so all below the reserve are in use.
      close(fd);
      warn(listener, "too many connections for the limit on open files");
    } else if (fd >= 0) {
      listener->accepted(listener->context, fd);
    } else if (errno == EAGAIN) {
      return;
    } else if (errno != ECONNABORTED && errno != EINTR) {
      // The socket stays readable, so polling on would spin.
      warn(listener, strerror(errno));
      uv_poll_stop(poll);
      uv_timer_start(&listener->retry, start_polls, RETRY_MS, 0);
      return;
    }
  }
}

void listener_start(Listener *listener, uv_loop_t *loop, void (*accepted)(void *context, int fd),
                    void *context) {
  listener->accepted = accepted;
  listener->context = context;
  int limit = getdtablesize();
  listener->fd_ceiling =
      limit - (limit > 4 * RESERVED_DESCRIPTORS ? RESERVED_DESCRIPTORS : limit / 4);
  uv_timer_init(loop, &listener->retry);
  listener->retry.data = listener;
  for (int i = 0; i < listener->count; i++) {
    uv_poll_init(loop, &listener->polls[i], listener->fds[i]); // which makes it non-blocking
    listener->polls[i].data = listener;
  }
  listener->open_handles = listener->count + 1;
  start_polls(&listener->retry);
}

static void on_closed(uv_handle_t *handle) {
  Listener *listener = handle->data;
  if (--listener->open_handles == 0)
    free(listener);
}

void listener_close(Listener *listener) {
  bool started = listener->open_handles > 0;
  for (int i = 0; i < listener->count; i++) {
    if (started)
      uv_close((uv_handle_t *)&listener->polls[i], on_closed);
    close(listener->fds[i]);
  }
  if (started)
    uv_close((uv_handle_t *)&listener->retry, on_closed);
  else
    free(listener);
}
