#include "store/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/memory.h"

bool folder_cannot(const char *verb, const char *path, Failure *failure) {
  return FAIL(failure, ERROR_STORAGE, "cannot %s %s: %s", verb, path, strerror(errno));
}

char *folder_path(const char *folder, const char *name) {
  Buffer path = {0};
  buffer_printf(&path, "%s/%s", folder, name);
  return buffer_text(&path);
}

bool folder_make(const char *folder, Failure *failure) {
  char *path = folder_path(folder, "");
  bool made = true;
  for (char *slash = path; made && (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    made = mkdir(path, 0700) == 0 || errno == EEXIST ||
           folder_cannot("make the folder", path, failure);
    *slash = '/';
  }
  free(path);
  return made;
}

bool folder_is_empty(const char *folder) {
  DIR *listing = opendir(folder);
  if (!listing)
    return false;
  int entries = 0;
  while (entries < 3 && readdir(listing))
    entries++;
  closedir(listing);
  return entries < 3; // "." and ".."
}

int folder_lock(const char *folder, Failure *failure) {
  int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) == 0)
    return descriptor;
  if (errno == EWOULDBLOCK)
    failure_set(failure, ERROR_STORAGE, "another tickd is already running on the state folder %s",
                folder);
  else
    folder_cannot("lock the state folder", folder, failure);
  if (descriptor >= 0)
    close(descriptor);
  return -1;
}

bool folder_touch(const char *path, Failure *failure) {
  return mknod(path, S_IFREG | 0600, 0) == 0 || errno == EEXIST ||
         folder_cannot("make", path, failure);
}

char *folder_read_line(const char *folder, const char *name) {
  char *path = folder_path(folder, name);
  FILE *file = fopen(path, "re");
  free(path);
  if (!file)
    return NULL;
  char line[4096];
  size_t length = fscanf(file, " %4095[^\r\n]", line) == 1 ? strlen(line) : 0;
  fclose(file);
  while (length && strchr(" \t", line[length - 1]))
    length--;
  return length ? memory_copy(line, length) : NULL;
}

bool folder_write_line(const char *folder, const char *name, const char *line, Failure *failure) {
  char *path = folder_path(folder, name), *old = folder_read_line(folder, name);
  bool done = true;
  if (!line) {
    done = !old || unlink(path) == 0 || folder_cannot("remove", path, failure);
  } else if (!old || strcmp(old, line) != 0) {
    char *draft = folder_path(folder, ".draft-XXXXXX");
    int file = mkostemp(draft, O_CLOEXEC);
    done = (file >= 0 && dprintf(file, "%s\n", line) > 0 && fsync(file) == 0 &&
            rename(draft, path) == 0) ||
           folder_cannot("write", path, failure);
    if (file >= 0)
      close(file);
    if (!done)
      unlink(draft);
    free(draft);
  }
  free(old);
  free(path);
  return done;
}
