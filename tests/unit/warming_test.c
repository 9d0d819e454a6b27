// What fetches a connection's memory ahead of its turn.
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/sweep.h"
#include "base/tls_trace.h"
#include "tests/support/expect_text.h"

enum { PEERS = 40, SILENT = 3, UNKNOWN = 5, HUNG_UP = 7, CLOSER = 10, CLOSED = 11 };

typedef struct {
  int fds[2], depths_warmed, reads;
} Peer;

static Peer peers[PEERS];
static Sweep sweep;

static void warm(const void *connection, int depth) {
  assert_int_equal(((Peer *)connection)->depths_warmed++, depth);
}

static void read_peer(void *connection) {
  Peer *peer = connection;
  assert_int_equal(peer->depths_warmed, 3);
  peer->reads += (int)read(peer->fds[0], &(char){0}, 1);
  if (peer == &peers[CLOSER])
    sweep_set(&sweep, peers[CLOSED].fds[0], NULL);
}

static void a_sweep_reads_its_own_and_leaves_the_rest_to_the_loop(void **state) {
  (void)state;
  sweep = (Sweep){warm, read_peer};
  int epoll_fd = epoll_create1(0);
  for (int i = 0; i < PEERS; i++) {
    int *fds = peers[i].fds;
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, fds), 0);
    epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fds[0], &(struct epoll_event){EPOLLIN, {.fd = fds[0]}});
    sweep_set(&sweep, fds[0], i == UNKNOWN ? NULL : &peers[i]);
    if (i != SILENT)
      assert_int_equal(write(fds[1], "x", 1), 1);
  }
  shutdown(peers[HUNG_UP].fds[1], SHUT_RDWR);

  assert_int_equal(sweep_run(&sweep, epoll_fd), PEERS - 4);
  for (int i = 0; i < PEERS; i++)
    assert_int_equal(peers[i].reads, i != SILENT && i != UNKNOWN && i != HUNG_UP && i != CLOSED);
  struct epoll_event left[PEERS];
  assert_int_equal(epoll_wait(epoll_fd, left, PEERS, 0), 3);
  sweep_free(&sweep);
}

static unsigned give_key(SSL *connection, const char *name, unsigned char *key, unsigned room) {
  (void)connection, (void)name, (void)room;
  memset(key, 7, 32);
  return 32;
}

static unsigned offer_key(SSL *connection, const char *hint, char *name, unsigned name_room,
                          unsigned char *key, unsigned room) {
  snprintf(name, name_room, "player");
  return give_key(connection, hint, key, room);
}

// Nothing else would show it if a new OpenSSL allocated its ciphers elsewhere.
static void a_trace_finds_the_ciphers_of_both_directions(void **state) {
  (void)state;
  SSL_CTX *context = SSL_CTX_new(TLS_method());
  SSL_CTX_set_psk_server_callback(context, give_key);
  SSL_CTX_set_psk_client_callback(context, offer_key);
  tls_trace_follow(context);
  SSL *ends[] = {SSL_new(context), SSL_new(context)};
  BIO *bios[2];
  BIO_new_bio_pair(&bios[0], 0, &bios[1], 0);
  for (int i = 0; i < 2; i++)
    SSL_set_bio(ends[i], bios[i], bios[i]);
  for (int flight = 0; flight < 4; flight++) {
    SSL_connect(ends[0]);
    SSL_accept(ends[1]);
  }
  for (int i = 0; i < 2; i++) {
    assert_true(SSL_is_init_finished(ends[i]));
    int found = 0;
    for (int block = 0; block < TLS_TRACE_BLOCKS; block++)
      found += tls_trace_of(ends[i])->blocks[block].size > 0;
    assert_int_equal(found, 4);
    SSL_free(ends[i]);
  }
  SSL_CTX_free(context);
}

int main(void) {
  tls_trace_set_up();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_sweep_reads_its_own_and_leaves_the_rest_to_the_loop),
      cmocka_unit_test(a_trace_finds_the_ciphers_of_both_directions),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
