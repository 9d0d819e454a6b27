#include "cli/desk.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/config_file.h"
#include "cli/whereabouts.h"
#include "store/folder.h"
#include "text/words.h"

static bool check_challenge(const Desk *desk, EntryKind entry, Failure *failure) {
  const Config *config = desk->config;
  if (!config)
    return config_is_challenge_name(desk->challenge) ||
           FAIL(failure, ERROR_BAD_FIELD,
                "--challenge must be the NAME of a [challenge NAME] section");
  const Challenge *challenge = config_find(config, desk->challenge);
  if (challenge)
    return challenge->entry == entry ||
           FAIL(failure, ERROR_BAD_CONFIG, "%s: [challenge %s] needs \"entry = %s\"", config->path,
                challenge->name, entry == ENTRY_CODE ? "code" : "ticket");
  Nearest nearest = {desk->challenge};
  for (size_t i = 0; i < config->challenge_count; i++)
    nearest_offer(&nearest, config->challenges[i].name);
  return FAIL(failure, ERROR_UNKNOWN_CHALLENGE, "%s has no challenge \"%s\"%s", config->path,
              desk->challenge, nearest.hint);
}

bool desk_open(Desk *desk, const Arguments *arguments, EntryKind entry, Failure *failure) {
  const char *path = flag_text(arguments, "config");
  desk->challenge = flag_text(arguments, "challenge");
  if ((path && !(desk->config = config_read(path, failure))) ||
      !check_challenge(desk, entry, failure))
    return false;
  ServerSettings settings = desk->config ? desk->config->server : (ServerSettings){0};
  desk->state_dir = state_folder(arguments, desk->config);
  bool is_new = !settings.store && access(desk->state_dir, F_OK) != 0;
  if (is_new && !path && !flag_text(arguments, "state"))
    return FAIL(failure, ERROR_NOT_FOUND,
                "there is no " DEFAULT_STATE_DIR " here; give the daemon's --state or --config");
  if (is_new)
    fprintf(stderr, "Made the state folder %s. The daemon must use the same one.\n",
            desk->state_dir);
  desk->store = store_open(&(StoreOptions){desk->state_dir, settings.store, &real_clock}, failure);
  return desk->store && secrets_load(desk->store, &desk->secrets, failure);
}

void desk_close(Desk *desk) {
  if (desk->store)
    store_close(desk->store);
  config_release(desk->config);
}

char *desk_link(const Desk *desk, const Arguments *arguments) {
  ServerSettings settings = desk->config ? desk->config->server : (ServerSettings){0};
  char *found = settings.public_url ? NULL : folder_read_line(desk->state_dir, PLAYERS_URL_FILE);
  if (!found)
    found = players_url(&settings, settings.listen ? settings.listen : DEFAULT_LISTEN);
  const char *url = flag_text(arguments, "url");
  if (!url && !settings.public_url)
    fprintf(stderr, "Links start with %s. If players use another address, give --url.\n", found);
  url = url ? url : found;
  Buffer link = {0};
  buffer_printf(&link, "%s%s", strstr(url, "://") ? "" : "http://", url);
  link.length -= link.bytes[link.length - 1] == '/';
  buffer_printf(&link, "/play/%s#", desk->challenge);
  free(found);
  return buffer_text(&link);
}

bool desk_print(Buffer *text, Failure *failure) {
  return (fputs(buffer_text(text), stdout) >= 0 && fflush(stdout) == 0) ||
         FAIL(failure, ERROR_SYSTEM, "cannot write the output: %s", strerror(errno));
}
