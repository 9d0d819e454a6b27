#include "net/router.h"

#include <assert.h>
#include <stdio.h>

#include "proto/memory.h"

static const Route *const tables[] = {host_routes, board_routes, public_routes};

// `match` may be NULL.
static bool path_fits(const char *pattern, const char *path, RouteMatch *match) {
  for (int wildcard = 0; *pattern;) {
    if (*pattern != '*') {
      if (*pattern++ != *path++)
        return false;
      continue;
    }
    bool rest = pattern[1] == '*';
    size_t length = rest ? strlen(path) : strcspn(path, "/");
    if (!rest && length == 0)
      return false;
    assert(wildcard < MAX_WILDCARDS);
    if (match) {
      match->starts[wildcard++] = match->segments.length;
      buffer_add(&match->segments, path, length);
      buffer_add_byte(&match->segments, '\0');
    }
    pattern += 1 + rest;
    path += length;
  }
  return !*path;
}

static void allow(RouteMatch *match, const char *method) {
  size_t used = strlen(match->allow);
  if (!strstr(match->allow, method))
    snprintf(match->allow + used, sizeof match->allow - used, "%s%s", used ? ", " : "",
             strcmp(method, "GET") == 0 ? "GET, HEAD" : method);
}

bool router_find(RouteMatch *match, const char *method, const char *path, Failure *failure) {
  const char *wanted = strcmp(method, "HEAD") == 0 ? "GET" : method;
  for (size_t i = 0; i < COUNT_OF(tables); i++) {
    for (const Route *route = tables[i]; route->path; route++) {
      if (!path_fits(route->path, path, NULL))
        continue;
      if (strcmp(route->method, wanted) == 0) {
        match->route = route;
        return path_fits(route->path, path, match);
      }
      allow(match, route->method);
    }
  }
  if (*match->allow)
    return FAIL(failure, ERROR_BAD_METHOD, "%.200s takes %s, not %s", path, match->allow, method);
  return FAIL(failure, ERROR_NOT_FOUND, "there is nothing at %.200s", path);
}
