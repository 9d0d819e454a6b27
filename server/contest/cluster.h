// This daemon's part among the nodes that share a database: it takes over from nodes that stop,
// obeys commands given at others, and sends clients to the node that has what they ask for.
// Nodes never talk to each other, only to the database.
#pragma once

#include "contest/delivery.h"
#include "store/nodes.h"

typedef struct Cluster Cluster;

// Returns NULL unless the store is shared. It works in the first hall.
Cluster *cluster_new(Contest *contest);
void cluster_free(Cluster *cluster);

// If `owner` is another node that is alive, tells the client to go there, and returns true.
bool cluster_redirect(Hall *hall, Client *client, const NodeRow *owner);
// Runs `here` unless another node has the errand's target, which `find` looks up.
void cluster_route(Hall *hall, const Errand *errand, bool (*find)(Sql *, Id, NodeRow *),
                   void (*here)(Hall *hall, const Errand *errand));
// All of a challenge's lobbies are on one node, so that its players meet. In a write job.
bool cluster_hold_lobbies(Sql *sql, const char *challenge, NodeRow *holder);
