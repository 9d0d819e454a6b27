// Finds the route for a method and a path.
#pragma once

#include "net/http.h"

enum { MAX_WILDCARDS = 4 };

// Its owner frees `segments`.
typedef struct {
  const Route *route;
  Buffer segments; // what the wildcards matched, each with a NUL
  size_t starts[MAX_WILDCARDS];
  char allow[48]; // the methods that the path has, as for an Allow header
} RouteMatch;

// Fails with ERROR_NOT_FOUND or ERROR_BAD_METHOD.
bool router_find(RouteMatch *match, const char *method, const char *path, Failure *failure);
