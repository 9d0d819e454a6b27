#include "text/file.h"

#include <errno.h>
#include <stdio.h>

enum { CHUNK_BYTES = 64 * 1024, MIB_BYTES = 1024 * 1024 };

bool file_read(const char *path, size_t limit_bytes, Buffer *out, Failure *failure) {
  FILE *file = fopen(path, "rbe");
  if (!file)
    return FAIL(failure, ERROR_NOT_FOUND, "%s: %s", path, strerror(errno));
  size_t total = 0;
  while (total <= limit_bytes && !feof(file) && !ferror(file)) {
    size_t count = fread(buffer_reserve(out, CHUNK_BYTES), 1, CHUNK_BYTES, file);
    out->length += count;
    total += count;
  }
  int error = ferror(file) ? errno : 0;
  fclose(file);
  if (error)
    return FAIL(failure, ERROR_SYSTEM, "%s: %s", path, strerror(error));
  bool in_mebibytes = limit_bytes % MIB_BYTES == 0;
  return total <= limit_bytes ||
         FAIL(failure, ERROR_TOO_LARGE, "%s: the file is over the limit of %zu %s", path,
              limit_bytes / (in_mebibytes ? MIB_BYTES : 1024), in_mebibytes ? "MiB" : "KiB");
}

size_t file_take_line(const char **bytes, size_t *length) {
  const char *text = *bytes;
  size_t line_length = 0;
  while (line_length < *length && text[line_length] != '\r' && text[line_length] != '\n')
    line_length++;
  size_t taken = line_length;
  taken += taken < *length && text[taken] == '\r';
  taken += taken < *length && text[taken] == '\n';
  *bytes += taken;
  *length -= taken;
  return line_length;
}

const char *path_base(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

char *path_beside(const char *file, const char *path) {
  Buffer out = {0};
  if (*path != '/')
    buffer_add(&out, file, (size_t)(path_base(file) - file));
  buffer_add_text(&out, strncmp(path, "./", 2) == 0 && path[2] ? path + 2 : path);
  return buffer_text(&out);
}
