// A node is one run of one daemon. Functions return false only if SQL failed.
#pragma once

#include "store/store.h"

// Records that this node's journals are complete up to `alive_ns` on its monotonic clock.
bool nodes_record_alive(Sql *sql, int64_t alive_ns);

typedef struct {
  int64_t id;       // 0 if there is none
  int64_t alive_ns; // the last that it recorded, on its own clock
  int64_t down_ns;  // from then until now, by the calendar; never negative
} DeadNode;

// Finds a node that has stopped, and makes sure that it can write nothing more.
bool nodes_claim_dead(Sql *sql, DeadNode *node);
// Removes a claimed node, once its journals are settled and its rounds adopted.
bool nodes_forget(Sql *sql, int64_t node);
