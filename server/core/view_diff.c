#include "core/view_diff.h"

#include <stdlib.h>

#include "core/view_node.h"
#include "proto/json.h"
#include "proto/memory.h"

enum { SMALL_OBJECT_BYTES = 2048 };

typedef struct {
  const char *start, *end;
} Span;

typedef struct {
  NodeKind kind;
  const char *key;
  Span payload;
} Node;

static size_t span_size(Span span) {
  return (size_t)(span.end - span.start);
}

static Span span_of(const Buffer *nodes) {
  const char *start = nodes->bytes ? nodes->bytes : "";
  return (Span){start, start + nodes->length};
}

static Node first_node(Span nodes) {
  Node node = {(NodeKind)nodes.start[0], nodes.start + NODE_HEAD_BYTES};
  const char *payload = node.key + (uint8_t)nodes.start[1] + 1;
  NodeSize size = node.kind == NODE_NUMBER  ? sizeof(double)
                  : node.kind == NODE_TRACK ? sizeof(Track)
                                            : 0;
  if (node.kind >= NODE_TEXT) {
    memcpy(&size, payload, sizeof size);
    payload += sizeof size;
  }
  node.payload = (Span){payload, payload + size};
  return node;
}

// Room for a track's members, so that the view below never has to grow.
typedef char TrackRoom[256];

// A track as the object that it is on the wire. Any other node stays as it is.
static Node spell_out(Node node, TrackRoom room) {
  if (node.kind != NODE_TRACK)
    return node;
  Track track;
  memcpy(&track, node.payload.start, sizeof track);
  View members;
  view_reset(&members, NULL);
  members.nodes = (Buffer){room, 0, sizeof(TrackRoom)};
  view_track_members(&members, &track);
  return (Node){NODE_OBJECT, node.key, span_of(&members.nodes)};
}

static void write_node(Buffer *out, const char *key, Node node) {
  TrackRoom room;
  double number;
  switch (node.kind) {
  case NODE_NULL:
    json_null(out, key);
    break;
  case NODE_FALSE:
  case NODE_TRUE:
    json_bool(out, key, node.kind == NODE_TRUE);
    break;
  case NODE_NUMBER:
    memcpy(&number, node.payload.start, sizeof number);
    json_number(out, key, number);
    break;
  case NODE_TRACK:
    write_node(out, key, spell_out(node, room));
    break;
  case NODE_TEXT:
    json_text_sized(out, key, node.payload.start, span_size(node.payload));
    break;
  case NODE_ARRAY:
  case NODE_OBJECT:
    (node.kind == NODE_OBJECT ? json_open_object : json_open_array)(out, key);
    for (Span rest = node.payload; rest.start != rest.end;) {
      Node child = first_node(rest);
      write_node(out, node.kind == NODE_OBJECT ? child.key : NULL, child);
      rest.start = child.payload.end;
    }
    (node.kind == NODE_OBJECT ? json_close_object : json_close_array)(out);
  }
}

static bool write_object_patch(Buffer *out, const char *key, Span before, Span after);

static void write_member_patch(Buffer *out, Node before, Node after) {
  size_t size = span_size(after.payload);
  if (before.kind == after.kind && span_size(before.payload) == size &&
      memcmp(before.payload.start, after.payload.start, size) == 0)
    return;
  TrackRoom old_room, new_room;
  before = spell_out(before, old_room);
  after = spell_out(after, new_room);
  size_t length = out->length;
  if (before.kind != NODE_OBJECT || after.kind != NODE_OBJECT)
    write_node(out, after.key, after);
  else if (!write_object_patch(out, after.key, before.payload, after.payload))
    out->length = length;
}

static int compare_keys(const void *a, const void *b) {
  return strcmp(((const Node *)a)->key, ((const Node *)b)->key);
}

static Node *sorted_members(Span members, size_t *count) {
  *count = 0;
  for (Span rest = members; rest.start != rest.end; rest.start = first_node(rest).payload.end)
    ++*count;
  Node *nodes = memory_resize(NULL, *count * sizeof *nodes);
  for (size_t i = 0; i < *count; i++) {
    nodes[i] = first_node(members);
    members.start = nodes[i].payload.end;
  }
  qsort(nodes, *count, sizeof *nodes, compare_keys);
  return nodes;
}

static void write_unaligned_members(Buffer *out, Span before, Span after) {
  size_t old_count, new_count, i = 0, j = 0;
  Node *old = sorted_members(before, &old_count), *new = sorted_members(after, &new_count);
  while (i < old_count || j < new_count) {
    int order = i == old_count ? 1 : j == new_count ? -1 : compare_keys(&old[i], &new[j]);
    if (order < 0)
      json_null(out, old[i].key);
    else if (order > 0)
      write_node(out, new[j].key, new[j]);
    else
      write_member_patch(out, old[i], new[j]);
    i += order <= 0;
    j += order >= 0;
  }
  free(old);
  free(new);
}

static bool has_member(Span members, const Node *member) {
  for (Node node; members.start != members.end; members.start = node.payload.end) {
    node = first_node(members);
    if (compare_keys(&node, member) == 0)
      return true;
  }
  return false;
}

static bool write_object_patch(Buffer *out, const char *key, Span before, Span after) {
  json_open_object(out, key);
  size_t length = out->length;
  // Games write members in the same order each time, so most pair up without a search. In a small
  // object, those that have gone or come are found by looking.
  while (before.start != before.end || after.start != after.end) {
    Node old = before.start != before.end ? first_node(before) : (Node){0};
    Node new = after.start != after.end ? first_node(after) : (Node){0};
    bool small = span_size(before) + span_size(after) <= SMALL_OBJECT_BYTES;
    if (old.key && new.key && compare_keys(&old, &new) == 0) {
      write_member_patch(out, old, new);
      before.start = old.payload.end;
      after.start = new.payload.end;
    } else if (small && old.key && !has_member(after, &old)) {
      json_null(out, old.key);
      before.start = old.payload.end;
    } else if (small && new.key && !has_member(before, &new)) {
      write_node(out, new.key, new);
      after.start = new.payload.end;
    } else {
      write_unaligned_members(out, before, after);
      break;
    }
  }
  bool differs = out->length > length;
  json_close_object(out);
  return differs;
}

void view_write_whole(Buffer *out, const char *key, const Buffer *nodes) {
  write_node(out, key, (Node){NODE_OBJECT, .payload = span_of(nodes)});
}

bool view_write_patch(Buffer *out, const char *key, const Buffer *before, const Buffer *after) {
  return write_object_patch(out, key, span_of(before), span_of(after));
}
