#include "store/nodes.h"

#include "proto/units.h"
#include "store/internal.h"
#include "store/journals.h"

void nodes_join(Sql *sql, const char *name, int64_t predecessor) {
  if (sql->driver->shared)
    SQL_RUN(sql, "UPDATE nodes SET lease_ms = 0 WHERE id = $1 AND name = $2", INT(predecessor),
            TEXT(name));
  else
    SQL_RUN(sql, "UPDATE nodes SET lease_ms = 0");
  sql->node = SQL_INTEGER(sql, "UPDATE counters SET node = node + 1 RETURNING node");
  SQL_RUN(sql, "INSERT INTO nodes VALUES ($1, $2, now_ms() + $3, 0, $4, now_ms())", INT(sql->node),
          TEXT(name), INT(NODE_LEASE_MS), INT(sql->clock->monotonic_ns()));
}

// The row stays locked until the commit, so no claim can come between this check and the writes.
void nodes_renew(Sql *sql) {
  if (!SQL_INTEGER(
          sql,
          "UPDATE nodes SET lease_ms = now_ms() + $2 WHERE id = $1 AND claimed_by = 0 RETURNING id",
          INT(sql->node), INT(NODE_LEASE_MS)))
    sql_fail(sql, FAULT_FENCED, "this node's lease ran out, and another has taken over its rounds");
}

void nodes_leave(Sql *sql) {
  SQL_RUN(sql, "UPDATE nodes SET lease_ms = 0 WHERE id = $1", INT(sql->node));
}

bool nodes_record_alive(Sql *sql, int64_t alive_ns) {
  // The job may have waited, as it does on a full disk.
  int64_t ago_ms = max_i64(0, sql->clock->monotonic_ns() - alive_ns) / MILLISECOND_NS;
  SQL_RUN(sql, "UPDATE nodes SET alive_ns = $2, alive_ms = now_ms() - $3 WHERE id = $1",
          INT(sql->node), INT(alive_ns), INT(ago_ms));
  return sql_ok(sql);
}

// A claim is void once the claimer is known to have stopped.
#define FIND_DEAD                                                                                  \
  "SELECT id, alive_ns, now_ms() - alive_ms FROM nodes WHERE id <> $1 AND (claimed_by = $1"        \
  " OR (lease_ms = 0 OR ($2 = 1 AND lease_ms < now_ms()))"                                         \
  " AND claimed_by NOT IN (SELECT id FROM nodes WHERE lease_ms <> 0))"                             \
  " ORDER BY claimed_by <> $1, id LIMIT 1"

bool nodes_claim_dead(Sql *sql, DeadNode *node) {
  *node = (DeadNode){0};
  // After the database was away, the other nodes get the time to renew their leases too.
  bool expired_too = sql->clock->monotonic_ns() >= sql->claims_from_ns;
  // A node whose row is locked is in a transaction, and is passed over until that ends.
  if (sql->driver->shared && sql_ok(sql))
    sql->driver->evict_frozen(sql);
  SqlRows *rows =
      SQL_QUERY(sql, sql->driver->shared ? FIND_DEAD " FOR UPDATE SKIP LOCKED" : FIND_DEAD,
                INT(sql->node), INT(expired_too));
  if (!sql_next(rows))
    return sql_ok(sql);
  int64_t down_ms = min_i64(max_i64(0, sql_integer(rows, 2)), NEVER_NS / MILLISECOND_NS);
  *node = (DeadNode){sql_integer(rows, 0), sql_integer(rows, 1), down_ms * MILLISECOND_NS};
  SQL_RUN(sql, "UPDATE nodes SET claimed_by = $2, lease_ms = 0 WHERE id = $1", INT(node->id),
          INT(sql->node));
  return journals_settle(sql, node->id);
}

bool nodes_forget(Sql *sql, int64_t node) {
  sql_lock(sql);
  SQL_RUN(sql, "DELETE FROM nodes WHERE id = $1", INT(node));
  SQL_RUN(sql, "DELETE FROM node_names WHERE node = $1", INT(node));
  SQL_RUN(sql, "DELETE FROM relay WHERE sender = $1", INT(node));
  return sql_ok(sql);
}

#define SELECT_NODES "SELECT id, name, lease_ms >= now_ms() FROM nodes"

static bool read_node(Sql *sql, SqlRows *rows, NodeRow *node) {
  *node = (NodeRow){0};
  if (!sql_next(rows))
    return sql_ok(sql);
  node->id = sql_integer(rows, 0);
  sql_copy_text(rows, 1, node->name, sizeof node->name);
  node->self = node->id == sql->node;
  node->live = node->self || sql_integer(rows, 2);
  return true;
}

bool nodes_find_by_session(Sql *sql, Id session, NodeRow *node) {
  const char *text = SELECT_NODES
      " WHERE id = (SELECT node FROM rounds WHERE session = $1 ORDER BY number DESC LIMIT 1)";
  return read_node(sql, SQL_QUERY(sql, text, INT(session)), node);
}

bool nodes_find_by_heat(Sql *sql, Id heat, NodeRow *node) {
  const char *text = SELECT_NODES " WHERE id = (SELECT node FROM rounds WHERE heat = $1"
                                  " AND heat <> 0 ORDER BY running DESC, number DESC LIMIT 1)";
  return read_node(sql, SQL_QUERY(sql, text, INT(heat)), node);
}

static bool find_holder(Sql *sql, const char *name, NodeRow *holder) {
  const char *text = SELECT_NODES " WHERE id = (SELECT node FROM node_names WHERE name = $1)";
  return read_node(sql, SQL_QUERY(sql, text, TEXT(name)), holder);
}

bool nodes_hold_name(Sql *sql, const char *name, NodeRow *holder) {
  sql_lock(sql);
  if (!find_holder(sql, name, holder) || holder->live)
    return sql_ok(sql);
  SQL_RUN(sql, "INSERT INTO node_names VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET node = $2",
          TEXT(name), INT(sql->node));
  return find_holder(sql, name, holder);
}
