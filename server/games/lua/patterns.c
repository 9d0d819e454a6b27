// string.find, match, gmatch and gsub, on the matcher that charges for its work.
#include <string.h>

#include "games/lua/budget.h"
#include "games/lua/matcher.h"
#include "games/lua/sandbox.h"

enum { TEXT = 1, PATTERN, REPLACEMENT };

// `start` is NULL for no match.
typedef struct {
  const char *start, *end;
} Span;

static void begin(Matcher *matcher, lua_State *lua, int text, int pattern) {
  size_t text_length, pattern_length;
  matcher->lua = lua;
  matcher->text = luaL_checklstring(lua, text, &text_length);
  matcher->pattern = luaL_checklstring(lua, pattern, &pattern_length);
  matcher->text_end = matcher->text + text_length;
  matcher->pattern_end = matcher->pattern + pattern_length;
  matcher->capture_count = 0;
}

static bool take_anchor(Matcher *matcher) {
  bool anchored = *matcher->pattern == '^';
  matcher->pattern += anchored;
  return anchored;
}

// The third argument as an offset, which is past the text's end if it is out of range.
static lua_Integer start_offset(const Matcher *matcher) {
  lua_Integer length = matcher->text_end - matcher->text;
  lua_Integer start = luaL_optinteger(matcher->lua, 3, 1);
  return start > 0 ? start - 1 : start == 0 || start < -length ? 0 : length + start;
}

// The first match from `offset` on that does not end at `not_ending`.
static Span search(Matcher *matcher, lua_Integer offset, bool anchored, const char *not_ending) {
  for (; offset <= matcher->text_end - matcher->text; offset++) {
    const char *end = matcher_run(matcher, matcher->text + offset);
    if (end && end != not_ending)
      return (Span){matcher->text + offset, end};
    if (anchored)
      break;
  }
  return (Span){0};
}

static Span search_plain(Matcher *matcher, lua_Integer offset) {
  lua_Integer remaining = matcher->text_end - matcher->text - offset;
  if (remaining < 0)
    return (Span){0};
  size_t length = (size_t)(matcher->pattern_end - matcher->pattern);
  const char *from = matcher->text + offset;
  const char *start = memmem(from, (size_t)remaining, matcher->pattern, length);
  budget_charge(matcher->lua, ((start ? start - from : remaining) + (int64_t)length) / 4);
  return start ? (Span){start, start + length} : (Span){0};
}

// A pattern without captures has the whole match as its first.
static void push_capture(Matcher *matcher, int index, Span match) {
  lua_State *lua = matcher->lua;
  budget_charge(lua, WORK_PER_ELEMENT);
  Capture capture = {match.start, match.end - match.start};
  if (index >= 0 && index < matcher->capture_count)
    capture = matcher->captures[index];
  else if (index > 0)
    luaL_error(lua, "the pattern has no capture %%%d", index + 1);
  if (capture.length == CAPTURE_OPEN)
    luaL_error(lua, "bad pattern: a ( has no )");
  if (capture.length == CAPTURE_POSITION)
    lua_pushinteger(lua, capture.start - matcher->text + 1);
  else
    lua_pushlstring(lua, capture.start, (size_t)capture.length);
}

static int push_captures(Matcher *matcher, Span match, int at_least) {
  int count = matcher->capture_count > at_least ? matcher->capture_count : at_least;
  luaL_checkstack(matcher->lua, count + 2, NULL);
  for (int i = 0; i < count; i++)
    push_capture(matcher, i, match);
  return count;
}

static int push_no_match(lua_State *lua) {
  lua_pushnil(lua);
  return 1;
}

static bool is_literal(const Matcher *matcher) {
  const char *at = matcher->pattern;
  while (at < matcher->pattern_end && (!*at || !strchr("^$*+?.([%-", *at)))
    at++;
  budget_charge(matcher->lua, at - matcher->pattern);
  return at == matcher->pattern_end;
}

int pattern_find(lua_State *lua) {
  Matcher matcher;
  begin(&matcher, lua, TEXT, PATTERN);
  lua_Integer offset = start_offset(&matcher);
  bool plain = lua_toboolean(lua, 4) || is_literal(&matcher);
  Span match = plain ? search_plain(&matcher, offset)
                     : search(&matcher, offset, take_anchor(&matcher), NULL);
  if (!match.start)
    return push_no_match(lua);
  lua_pushinteger(lua, match.start - matcher.text + 1);
  lua_pushinteger(lua, match.end - matcher.text);
  return 2 + push_captures(&matcher, match, 0);
}

int pattern_match(lua_State *lua) {
  Matcher matcher;
  begin(&matcher, lua, TEXT, PATTERN);
  Span match = search(&matcher, start_offset(&matcher), take_anchor(&matcher), NULL);
  return match.start ? push_captures(&matcher, match, 1) : push_no_match(lua);
}

// The iterator's upvalues, after the text and the pattern.
enum { OFFSET = 3, HAS_MATCHED };

static int next_match(lua_State *lua) {
  Matcher matcher;
  begin(&matcher, lua, lua_upvalueindex(TEXT), lua_upvalueindex(PATTERN));
  lua_Integer offset = lua_tointeger(lua, lua_upvalueindex(OFFSET));
  bool has_matched = lua_toboolean(lua, lua_upvalueindex(HAS_MATCHED));
  Span match = search(&matcher, offset, false, has_matched ? matcher.text + offset : NULL);
  if (!match.start)
    return 0;
  lua_pushinteger(lua, match.end - matcher.text);
  lua_replace(lua, lua_upvalueindex(OFFSET));
  lua_pushboolean(lua, true);
  lua_replace(lua, lua_upvalueindex(HAS_MATCHED));
  return push_captures(&matcher, match, 1);
}

int pattern_gmatch(lua_State *lua) {
  Matcher matcher;
  begin(&matcher, lua, TEXT, PATTERN);
  lua_Integer offset = start_offset(&matcher);
  lua_settop(lua, PATTERN);
  lua_pushinteger(lua, offset);
  lua_pushboolean(lua, false);
  lua_pushcclosure(lua, next_match, HAS_MATCHED);
  return 1;
}

static void add_template(Matcher *matcher, luaL_Buffer *out, Span match) {
  size_t length;
  const char *at = lua_tolstring(matcher->lua, REPLACEMENT, &length), *end = at + length;
  budget_charge(matcher->lua, (int64_t)length);
  for (; at < end; at++) {
    if (*at != '%' || *++at == '%') {
      luaL_addchar(out, *at);
    } else if (*at >= '0' && *at <= '9') {
      push_capture(matcher, *at - '1', match);
      luaL_addvalue(out);
    } else {
      luaL_error(matcher->lua, "in a replacement, a digit or %% must follow %%");
    }
  }
}

static void add_replacement(Matcher *matcher, luaL_Buffer *out, Span match) {
  lua_State *lua = matcher->lua;
  if (lua_isstring(lua, REPLACEMENT)) {
    add_template(matcher, out, match);
    return;
  }
  if (lua_istable(lua, REPLACEMENT)) {
    push_capture(matcher, 0, match);
    lua_gettable(lua, REPLACEMENT);
  } else {
    lua_pushvalue(lua, REPLACEMENT);
    lua_call(lua, push_captures(matcher, match, 1), 1);
  }
  budget_charge(lua, lua_type(lua, -1) == LUA_TNUMBER ? 30 : 8);
  if (!lua_toboolean(lua, -1)) {
    lua_pop(lua, 1);
    push_capture(matcher, -1, match);
  } else if (!lua_isstring(lua, -1)) {
    luaL_error(lua, "a %s cannot be a replacement", luaL_typename(lua, -1));
  }
  luaL_addvalue(out);
}

int pattern_gsub(lua_State *lua) {
  Matcher matcher;
  begin(&matcher, lua, TEXT, PATTERN);
  luaL_argexpected(lua,
                   lua_isstring(lua, REPLACEMENT) || lua_istable(lua, REPLACEMENT) ||
                       lua_isfunction(lua, REPLACEMENT),
                   REPLACEMENT, "string, table or function");
  lua_Integer most = luaL_optinteger(lua, 4, LUA_MAXINTEGER), count = 0;
  bool anchored = take_anchor(&matcher);
  const char *copied = matcher.text;
  luaL_Buffer out;
  luaL_buffinit(lua, &out);
  for (; count < most && !(anchored && count); count++) {
    Span match = search(&matcher, copied - matcher.text, anchored, count ? copied : NULL);
    if (!match.start)
      break;
    luaL_addlstring(&out, copied, (size_t)(match.start - copied));
    add_replacement(&matcher, &out, match);
    budget_check_string(lua, (double)luaL_bufflen(&out));
    copied = match.end;
  }
  luaL_addlstring(&out, copied, (size_t)(matcher.text_end - copied));
  luaL_pushresult(&out);
  lua_pushinteger(lua, count);
  return 2;
}
