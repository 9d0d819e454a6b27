#include "tests/support/postgres_server.h"

#include <assert.h>
#include <libpq-fe.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "proto/buffer.h"
#include "tests/support/remove_tree.h"

static char folder[64], url[128];
static pid_t server;

void postgres_start(void) {
  char *const arguments[] = {TICKD_SOURCE_DIR "/tests/support/postgres", folder, NULL};
  int error = posix_spawn(&server, arguments[0], NULL, NULL, arguments, environ);
  assert(!error);
  while (PQping(url) != PQPING_OK) {
    if (waitpid(server, NULL, WNOHANG) != 0) {
      fprintf(stderr, "PostgreSQL did not start: see %s/log\n", folder);
      abort();
    }
    usleep(20000);
  }
}

void postgres_crash(void) {
  kill(server, SIGQUIT);
  waitpid(server, NULL, 0);
}

int postgres_up(void **state) {
  (void)state;
  snprintf(folder, sizeof folder, "/dev/shm/tickd-postgres-XXXXXX");
  if (!mkdtemp(folder))
    return -1;
  snprintf(url, sizeof url, "postgresql://postgres@/postgres?host=%s", folder);
  postgres_start();
  return 0;
}

int postgres_down(void **state) {
  (void)state;
  postgres_crash();
  server = 0;
  remove_tree(folder);
  return 0;
}

bool postgres_is_up(void) {
  return server;
}

char *postgres_new_url(void) {
  static int count;
  Buffer text = {0};
  buffer_printf(&text, "CREATE SCHEMA s%d", ++count);
  PGconn *link = PQconnectdb(url);
  PQclear(PQexec(link, buffer_text(&text)));
  PQfinish(link);
  text.length = 0;
  buffer_printf(&text, "%s&options=-csearch_path%%3Ds%d", url, count);
  return buffer_text(&text);
}
