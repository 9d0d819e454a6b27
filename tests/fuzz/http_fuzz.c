// The demo daemon runs in this process, on loopback. Each input is all that one connection sends:
// a request for any route, or a WebSocket handshake and frames. The daemon must hang up in the end.
#include <arpa/inet.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cli/commands.h"
#include "store/folder.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/remove_tree.h"

// The seeds carry it, to reach the host's routes.
#define ADMIN_TOKEN "token-for-fuzzing"

static char state_dir[] = "/tmp/tickd-fuzz-XXXXXX";
static pthread_t daemon_thread;
static struct sockaddr_in address = {.sin_family = AF_INET};

static void *serve(void *unused) {
  char *argv[] = {"tickd",   "serve",   "--listen",  "127.0.0.1:0",
                  "--state", state_dir, "--workers", "1"};
  assert(commands_run(COUNT_OF(argv), argv) == EXIT_SUCCESS);
  return unused;
}

static void stop_daemon(void) {
  kill(getpid(), SIGTERM);
  pthread_join(daemon_thread, NULL);
  remove_tree(state_dir);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc;
  (void)argv;
  assert(sodium_init() >= 0 && mkdtemp(state_dir));
  assert(folder_write_line(state_dir, "admin-token", ADMIN_TOKEN, &(Failure){0}));
  assert(pthread_create(&daemon_thread, NULL, serve, NULL) == 0);
  char *url;
  while (!(url = folder_read_line(state_dir, "address")))
    usleep(10000);
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  address.sin_port = htons((uint16_t)strtol(strrchr(url, ':') + 1, NULL, 10));
  free(url);
  atexit(stop_daemon);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
  int peer = socket(AF_INET, SOCK_STREAM, 0);
  assert(peer >= 0 && connect(peer, (const struct sockaddr *)&address, sizeof address) == 0);
  send(peer, bytes, length, MSG_NOSIGNAL);
  shutdown(peer, SHUT_WR);
  char reply[16384];
  ssize_t count;
  while ((count = read(peer, reply, sizeof reply)) > 0 || (count < 0 && errno == EINTR))
    continue;
  close(peer);
  return 0;
}
