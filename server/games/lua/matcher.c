#include "games/lua/matcher.h"

#include <ctype.h>
#include <lauxlib.h>
#include <string.h>

#include "games/lua/budget.h"

enum { MAX_DEPTH = 200, WORK_PER_STEP = 2 };

// One element of a pattern that stands for one byte: a literal, `.`, `%a` or `[set]`.
typedef struct {
  const char *start, *end;
} Item;

static const char *match_rest(Matcher *matcher, const char *at, const char *rest);

static bool escape_accepts(unsigned char letter, unsigned char byte) {
  static int (*const classes[128])(int) = {
      ['a'] = isalpha, ['c'] = iscntrl, ['d'] = isdigit, ['g'] = isgraph, ['l'] = islower,
      ['p'] = ispunct, ['s'] = isspace, ['u'] = isupper, ['w'] = isalnum, ['x'] = isxdigit};
  int (*in_class)(int) = letter < 128 ? classes[tolower(letter)] : NULL;
  if (!in_class)
    return letter == byte;
  return (byte < 128 && in_class(byte)) != (isupper(letter) != 0);
}

static bool set_accepts(Item set, unsigned char byte) {
  const unsigned char *at = (const unsigned char *)set.start + 1;
  const unsigned char *end = (const unsigned char *)set.end - 1;
  bool negated = *at == '^', found = false;
  for (at += negated; at < end && !found; at++) {
    if (*at == '%') {
      found = escape_accepts(*++at, byte);
    } else if (at + 2 < end && at[1] == '-') {
      found = at[0] <= byte && byte <= at[2];
      at += 2;
    } else {
      found = *at == byte;
    }
  }
  return found != negated;
}

static Item read_item(Matcher *matcher, const char *start) {
  const char *at = start + 1, *end = matcher->pattern_end;
  if (*start == '%' && at++ == end)
    luaL_error(matcher->lua, "bad pattern: it ends with %%");
  if (*start == '[') {
    at += at < end && *at == '^';
    // The first member may be a ].
    for (const char *first = at; at < end && (*at != ']' || at == first);)
      at += *at == '%' ? 2 : 1;
    budget_charge(matcher->lua, at - start);
    if (at++ >= end)
      luaL_error(matcher->lua, "bad pattern: a [ has no ]");
  }
  return (Item){start, at};
}

static bool item_accepts(Matcher *matcher, Item item, const char *at) {
  if (at >= matcher->text_end)
    return false;
  budget_charge(matcher->lua, 1 + (item.end - item.start) / 2);
  switch (*item.start) {
  case '.':
    return true;
  case '%':
    return escape_accepts((unsigned char)item.start[1], (unsigned char)*at);
  case '[':
    return set_accepts(item, (unsigned char)*at);
  default:
    return *item.start == *at;
  }
}

static const char *match_repeats(Matcher *matcher, const char *at, Item item) {
  const char *rest = item.end + 1, *end;
  char kind = *item.end;
  if (kind == '-') {
    while (!(end = match_rest(matcher, at, rest)) && item_accepts(matcher, item, at))
      at++;
    return end;
  }
  ptrdiff_t count = 0;
  while ((kind != '?' || count < 1) && item_accepts(matcher, item, at + count))
    count++;
  for (; count >= (kind == '+'); count--) {
    if ((end = match_rest(matcher, at + count, rest)))
      return end;
  }
  return NULL;
}

static const char *open_capture(Matcher *matcher, const char *at, const char *rest) {
  if (matcher->capture_count == MAX_CAPTURES)
    luaL_error(matcher->lua, "bad pattern: more than %d captures", MAX_CAPTURES);
  bool position = rest < matcher->pattern_end && *rest == ')';
  matcher->captures[matcher->capture_count++] =
      (Capture){at, position ? CAPTURE_POSITION : CAPTURE_OPEN};
  const char *end = match_rest(matcher, at, rest + position);
  matcher->capture_count -= !end;
  return end;
}

static const char *close_capture(Matcher *matcher, const char *at, const char *rest) {
  for (int i = matcher->capture_count - 1; i >= 0; i--) {
    Capture *capture = &matcher->captures[i];
    if (capture->length != CAPTURE_OPEN)
      continue;
    capture->length = at - capture->start;
    const char *end = match_rest(matcher, at, rest);
    if (!end)
      capture->length = CAPTURE_OPEN;
    return end;
  }
  luaL_error(matcher->lua, "bad pattern: a ) has no (");
  return NULL;
}

// The three below take the pattern after their escape, move past it, and return the new place.
static const char *skip_balanced(Matcher *matcher, const char *at, const char **rest) {
  if (matcher->pattern_end - *rest < 2)
    luaL_error(matcher->lua, "bad pattern: %%b needs two characters");
  char opener = *(*rest)++, closer = *(*rest)++;
  if (at == matcher->text_end || *at != opener)
    return NULL;
  int open = 1;
  while (open > 0 && ++at < matcher->text_end) {
    open += *at == closer ? -1 : *at == opener;
    budget_charge(matcher->lua, 1);
  }
  return open == 0 ? at + 1 : NULL;
}

static const char *skip_frontier(Matcher *matcher, const char *at, const char **rest) {
  if (*rest == matcher->pattern_end || **rest != '[')
    luaL_error(matcher->lua, "bad pattern: %%f needs a [set]");
  Item set = read_item(matcher, *rest);
  *rest = set.end;
  unsigned char before = at > matcher->text ? at[-1] : 0, here = at < matcher->text_end ? *at : 0;
  return !set_accepts(set, before) && set_accepts(set, here) ? at : NULL;
}

static const char *skip_repeated_capture(Matcher *matcher, const char *at, int index) {
  if (index < 0 || index >= matcher->capture_count ||
      matcher->captures[index].length == CAPTURE_OPEN) {
    luaL_error(matcher->lua, "bad pattern: there is no capture %%%d", index + 1);
    return NULL;
  }
  Capture capture = matcher->captures[index];
  if (capture.length < 0 || capture.length > matcher->text_end - at)
    return NULL;
  budget_charge(matcher->lua, capture.length / BYTES_PER_WORK);
  return memcmp(at, capture.start, (size_t)capture.length) == 0 ? at + capture.length : NULL;
}

static const char *match_sequence(Matcher *matcher, const char *at, const char *rest) {
  const char *end = matcher->pattern_end;
  while (at && rest < end) {
    budget_charge(matcher->lua, WORK_PER_STEP);
    if (*rest == '(')
      return open_capture(matcher, at, rest + 1);
    if (*rest == ')')
      return close_capture(matcher, at, rest + 1);
    if (*rest == '$' && rest + 1 == end)
      return at == matcher->text_end ? at : NULL;
    Item item = read_item(matcher, rest);
    char escape = *rest == '%' ? rest[1] : '\0';
    rest = item.end;
    if (escape == 'b')
      at = skip_balanced(matcher, at, &rest);
    else if (escape == 'f')
      at = skip_frontier(matcher, at, &rest);
    else if (escape >= '0' && escape <= '9')
      at = skip_repeated_capture(matcher, at, escape - '1');
    else if (rest < end && *rest && strchr("*+-?", *rest))
      return match_repeats(matcher, at, item);
    else
      at = item_accepts(matcher, item, at) ? at + 1 : NULL;
  }
  return at;
}

static const char *match_rest(Matcher *matcher, const char *at, const char *rest) {
  if (++matcher->depth > MAX_DEPTH)
    luaL_error(matcher->lua, "bad pattern: it is too complex");
  const char *end = match_sequence(matcher, at, rest);
  matcher->depth--;
  return end;
}

const char *matcher_run(Matcher *matcher, const char *at) {
  matcher->depth = matcher->capture_count = 0;
  budget_charge(matcher->lua, 1);
  return match_rest(matcher, at, matcher->pattern);
}
