#include "core/view.h"

#include <math.h>

#include "core/view_node.h"

// A message holds the view, and a view's deepest member may be a track.
enum { MAX_DEPTH = LIMIT_JSON_DEPTH - 2 };

void view_reset(View *view, const Readings *plain) {
  view->nodes.length = 0;
  view->plain = plain;
  view->depth = 0;
  view->fault = NULL;
}

void view_free(View *view) {
  buffer_free(&view->nodes);
}

// Returns where the payload goes, or NULL past a limit.
static char *add_node(View *view, NodeKind kind, const char *key, size_t payload_size) {
  size_t key_length = key ? strlen(key) : 0;
  size_t size = NODE_HEAD_BYTES + key_length + 1 + payload_size;
  if (!view->fault && key_length > LIMIT_VIEW_KEY_BYTES)
    view->fault = "a key of the view is longer than 255 bytes";
  if (!view->fault && view->nodes.length + size > LIMIT_VIEW_BYTES)
    view->fault = "the view is larger than 256 KiB";
  if (view->fault)
    return NULL;
  char *node = buffer_reserve(&view->nodes, size);
  view->nodes.length += size;
  node[0] = (char)kind;
  node[1] = (char)key_length;
  memcpy(node + NODE_HEAD_BYTES, key ? key : "", key_length + 1);
  return node + size - payload_size;
}

static void open_container(View *view, NodeKind kind, const char *key) {
  if (!view->fault && view->depth == MAX_DEPTH)
    view->fault = "the view is nested more than 30 deep";
  if (add_node(view, kind, key, sizeof(NodeSize)))
    view->open[view->depth++] = (uint32_t)view->nodes.length;
}

void view_open_object(View *view, const char *key) {
  open_container(view, NODE_OBJECT, key);
}

void view_open_array(View *view, const char *key) {
  open_container(view, NODE_ARRAY, key);
}

void view_close(View *view) {
  if (view->fault || view->depth == 0)
    return;
  uint32_t start = view->open[--view->depth];
  NodeSize size = (NodeSize)(view->nodes.length - start);
  memcpy(view->nodes.bytes + start - sizeof size, &size, sizeof size);
}

void view_null(View *view, const char *key) {
  if (!key)
    add_node(view, NODE_NULL, NULL, 0);
}

void view_bool(View *view, const char *key, bool value) {
  add_node(view, value ? NODE_TRUE : NODE_FALSE, key, 0);
}

void view_number(View *view, const char *key, double value) {
  if (!isfinite(value)) {
    view_null(view, key);
    return;
  }
  char *payload = add_node(view, NODE_NUMBER, key, sizeof value);
  if (payload)
    memcpy(payload, &value, sizeof value);
}

void view_text(View *view, const char *key, const char *text) {
  size_t length = strnlen(text, LIMIT_VIEW_BYTES);
  char *payload = add_node(view, NODE_TEXT, key, sizeof(NodeSize) + length);
  if (payload) {
    memcpy(payload, &(NodeSize){(NodeSize)length}, sizeof(NodeSize));
    memcpy(payload + sizeof(NodeSize), text, length); // NOLINT(bugprone-not-null-terminated-result)
  }
}

// Digits that no screen can show would be most of a message.
static void add_rounded(View *view, const char *key, double value, double per_unit) {
  if (fabs(value) < 1e9)
    value = (double)(int64_t)(value * per_unit + copysign(0.5, value)) / per_unit;
  view_number(view, key, value);
}

static void add_parameter(View *view, const char *key, double value) {
  add_rounded(view, key, value, 1e6);
}

void view_track(View *view, const char *key, const Track *track) {
  if (view->plain) {
    add_rounded(view, key, track_value(track, seconds_from_ns(view->plain->ns[track->clock])), 1e3);
    return;
  }
  // Views are compared by their bytes, so the part of the union that a tween leaves must be zero.
  size_t used =
      track->kind == TRACK_MOTION ? sizeof *track : offsetof(Track, tween.easing) + sizeof(Easing);
  char *payload = add_node(view, NODE_TRACK, key, sizeof *track);
  if (payload)
    memcpy(memset(payload, 0, sizeof *track), track, used);
}

void view_track_members(View *view, const Track *track) {
  view_text(view, "$track", track->kind == TRACK_MOTION ? "motion" : "tween");
  if (track->clock != CLOCK_SIMULATION)
    view_text(view, "clock", clock_name(track->clock));
  add_parameter(view, "at", track->at);
  if (track->kind == TRACK_MOTION) {
    add_parameter(view, "start", track->motion.start);
    add_parameter(view, "rate", track->motion.rate);
    if (track->motion.acceleration != 0)
      add_parameter(view, "acceleration", track->motion.acceleration);
    add_parameter(view, "min", track->motion.min);
    add_parameter(view, "max", track->motion.max);
  } else {
    add_parameter(view, "from", track->tween.from);
    add_parameter(view, "to", track->tween.to);
    add_parameter(view, "duration", track->tween.duration);
    if (track->tween.easing != EASE_LINEAR)
      view_text(view, "easing", easing_name(track->tween.easing));
  }
}

ViewIdKey view_id_key(uint32_t id) {
  ViewIdKey key = {{0}};
  int length = 1;
  for (uint32_t rest = id; rest >= 10; rest /= 10)
    length++;
  for (; length > 0; id /= 10)
    key.text[--length] = (char)('0' + id % 10);
  return key;
}
