// A node is one run of one daemon. Functions return false only if SQL failed.
//
// On SQLite the folder's lock proves that every other node has stopped. On PostgreSQL a node holds
// a lease, judged by the database's clock alone. Each write transaction begins by renewing it, and
// an idle store renews it by itself. Once another node has claimed this one, the renewal finds
// that out and the transaction is undone: store_fenced turns true, every write job fails (kept ones
// too), and the owner must drop its sessions and start again as a new node.
//
// To take over, call nodes_claim_dead about once a second, in a write job. For the node it returns:
// rounds_load_running, journals_load, rounds_adopt, nodes_forget. store_close gives up the lease,
// so to hand over, journal what is pending and close.
#pragma once

#include "proto/buffer.h"
#include "proto/ids.h"
#include "store/store.h"

enum { NODE_LEASE_MS = 5000 };

// Records that this node's journals are complete up to `alive_ns` on its monotonic clock.
bool nodes_record_alive(Sql *sql, int64_t alive_ns);

typedef struct {
  int64_t id;       // 0 if there is none
  int64_t alive_ns; // the last that it recorded, on its own clock
  int64_t down_ns;  // from then until now, by the calendar; never negative
} DeadNode;

// Finds a node that has stopped, makes sure that it can write nothing more, and settles its
// journals. Only one node wins it, and gets the same answer until it calls nodes_forget. If the
// winner stops first, the claim passes on.
bool nodes_claim_dead(Sql *sql, DeadNode *node);
// Removes a claimed node, once its rounds are adopted or finished.
bool nodes_forget(Sql *sql, int64_t node);

typedef struct {
  int64_t id; // 0 if there is none
  char name[256];
  bool live; // holds its lease; otherwise its rounds are about to be taken over
  bool self;
} NodeRow;

// The node that has, or last had, the latest round of a session or of a heat.
bool nodes_find_by_session(Sql *sql, Id session, NodeRow *node);
bool nodes_find_by_heat(Sql *sql, Id heat, NodeRow *node);

// Gives a name, such as that of a challenge's lobbies, to this node, unless a live node holds it
// already. Either way `holder` is who has it now. A node's names go when it does.
bool nodes_hold_name(Sql *sql, const char *name, NodeRow *holder);
