#include "cli/game_starter.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "proto/limits.h"
#include "proto/memory.h"
#include "text/embedded.h"
#include "text/file.h"

#define STARTER(name) "server/games/bundled/starter/" name

enum { SCRIPT, CONFIG, PAGE, PAGE_SCRIPT, ANNOTATIONS, FILE_COUNT };
static const struct {
  const char *model, *name;
} files[FILE_COUNT] = {
    [SCRIPT] = {STARTER("game.lua.in"), "@NAME@.lua"},
    [CONFIG] = {STARTER("config.ini.in"), "@NAME@.ini"},
    [PAGE] = {STARTER("index.html"), "@NAME@-page/index.html"},
    [PAGE_SCRIPT] = {STARTER("page.js"), "@NAME@-page/page.js"},
    [ANNOTATIONS] = {STARTER("tickd.d.lua.in"), "tickd.d.lua"},
};

typedef struct {
  char *name;
  char challenge[LIMIT_CHALLENGE_NAME_BYTES + 1];
  char *paths[FILE_COUNT];
} Starter;

static bool skip_prefix(const char **text, const char *prefix) {
  bool found = strncmp(*text, prefix, strlen(prefix)) == 0;
  *text += found ? strlen(prefix) : 0;
  return found;
}

// The caller frees it.
static char *filled_in(const Starter *starter, const char *model) {
  Buffer out = {0};
  while (*model) {
    if (skip_prefix(&model, "@NAME@"))
      buffer_add_text(&out, starter->name);
    else if (skip_prefix(&model, "@CHALLENGE@"))
      buffer_add_text(&out, starter->challenge);
    else
      buffer_add_byte(&out, *model++);
  }
  return buffer_text(&out);
}

static void name_challenge(Starter *starter) {
  size_t length = 0;
  for (const char *at = starter->name; *at && length < LIMIT_CHALLENGE_NAME_BYTES; at++) {
    if (isalnum((unsigned char)*at) || (length && (*at == '-' || *at == '_')))
      starter->challenge[length++] = (char)tolower(*at);
  }
  if (!length)
    snprintf(starter->challenge, sizeof starter->challenge, "game");
}

// A folder that cannot be made shows as the file that cannot be written in it.
static void make_folders_above(char *path) {
  for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(path, 0777);
    *slash = '/';
  }
}

static bool write_file(const Starter *starter, int index, Failure *failure) {
  char *path = starter->paths[index];
  make_folders_above(path);
  FILE *file = fopen(path, "wx");
  if (!file && errno == EEXIST && index == ANNOTATIONS)
    return true; // the games of one folder share them
  if (!file)
    return FAIL(failure, ERROR_SYSTEM, "%s: %s", path, strerror(errno));
  size_t length;
  char *text = filled_in(starter, embedded_file(files[index].model, &length));
  bool written = fputs(text, file) >= 0;
  free(text);
  if (fclose(file) != 0 || !written)
    return FAIL(failure, ERROR_SYSTEM, "%s: %s", path, strerror(errno));
  printf("wrote %s\n", path);
  return true;
}

static bool write_files(const Starter *starter, Failure *failure) {
  struct stat status;
  for (int i = 0; i < ANNOTATIONS; i++) {
    if (lstat(starter->paths[i], &status) == 0)
      return FAIL(failure, ERROR_BAD_FIELD, "%s exists already, so nothing was written",
                  starter->paths[i]);
  }
  for (int i = 0; i < FILE_COUNT; i++) {
    if (!write_file(starter, i, failure))
      return false;
  }
  printf("\nTest it:  tickd test-game %s\nPlay it:  tickd serve --config %s\n",
         starter->paths[SCRIPT], starter->paths[CONFIG]);
  return true;
}

bool game_starter_write(const char *script_path, Failure *failure) {
  const char *base = path_base(script_path), *dot = strrchr(base, '.');
  if (!dot || dot == base || strcmp(dot, ".lua") != 0 || strpbrk(base, ";#\"\r\n"))
    return FAIL(failure, ERROR_BAD_FIELD,
                "give a file name that ends in .lua and has no ; # or \", such as mine.lua");
  Starter starter = {memory_copy(base, (size_t)(dot - base))};
  name_challenge(&starter);
  for (int i = 0; i < FILE_COUNT; i++) {
    char *name = filled_in(&starter, files[i].name);
    starter.paths[i] = path_beside(script_path, name);
    free(name);
  }
  bool written = write_files(&starter, failure);
  for (int i = 0; i < FILE_COUNT; i++)
    free(starter.paths[i]);
  free(starter.name);
  return written;
}
