#include "net/pages.h"

#include <fcntl.h>
#include <sodium.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "net/request.h"
#include "proto/encoding.h"
#include "proto/memory.h"
#include "text/embedded.h"

enum { PAGE_FILE_BYTES = 16 * 1024 * 1024 };

#define HTML "text/html; charset=utf-8"
#define JAVASCRIPT "text/javascript; charset=utf-8"

// A page folder may also hold a script, questions, a config or the state: none of these is here.
static const struct {
  const char *extension, *type;
} content_types[] = {
    {".html", HTML},           {".js", JAVASCRIPT},
    {".mjs", JAVASCRIPT},      {".css", "text/css; charset=utf-8"},
    {".svg", "image/svg+xml"}, {".json", "application/json"},
    {".png", "image/png"},     {".map", "application/json"},
    {".jpg", "image/jpeg"},    {".wasm", "application/wasm"},
    {".jpeg", "image/jpeg"},   {".webmanifest", "application/manifest+json"},
    {".gif", "image/gif"},     {".glb", "model/gltf-binary"},
    {".webp", "image/webp"},   {".avif", "image/avif"},
    {".ico", "image/x-icon"},  {".woff2", "font/woff2"},
    {".woff", "font/woff"},    {".ttf", "font/ttf"},
    {".otf", "font/otf"},      {".mp3", "audio/mpeg"},
    {".ogg", "audio/ogg"},     {".wav", "audio/wav"},
    {".m4a", "audio/mp4"},     {".mp4", "video/mp4"},
    {".webm", "video/webm"},
};

static const char *content_type_of(const char *path) {
  const char *extension = strrchr(path, '.');
  for (size_t i = 0; extension && i < COUNT_OF(content_types); i++) {
    if (strcasecmp(extension, content_types[i].extension) == 0)
      return content_types[i].type;
  }
  return NULL;
}

// A file on its way out. Making one is what takes time, so it needs no request.
typedef struct {
  const char *type; // NULL if there is no such file
  Buffer bytes;
  Buffer script_hashes; // for its policy
  char tag[2 * crypto_shorthash_BYTES + 3];
} PageFile;

// A browser hashes a script with its line ends as LF.
static void add_script_hash(Buffer *policy, const char *script, const char *end) {
  Buffer text = {0};
  for (const char *c = script; c < end; c++) {
    if (c[0] != '\r' || c[1] != '\n')
      buffer_add_byte(&text, *c == '\r' ? '\n' : *c);
  }
  uint8_t hash[crypto_hash_sha256_BYTES];
  crypto_hash_sha256(hash, (uint8_t *)buffer_text(&text), text.length);
  buffer_free(&text);
  buffer_add_text(policy, " 'sha256-");
  base64_add(policy, hash, sizeof hash, BASE64_PLAIN);
  buffer_add_text(policy, "'");
}

// The scripts that are written in the file may run; one that a player's name smuggles in may not.
static void allow_inline_scripts(Buffer *policy, const char *html) {
  const char *start, *end = html;
  while ((start = strcasestr(end, "<script")) && (start = strchr(start, '>')) &&
         (end = strcasestr(++start, "</script"))) {
    if (end > start)
      add_script_hash(policy, start, end);
  }
}

static void hash_contents(PageFile *file) {
  uint8_t hash[crypto_shorthash_BYTES], key[crypto_shorthash_KEYBYTES] = {0};
  crypto_shorthash(hash, (uint8_t *)buffer_text(&file->bytes), file->bytes.length, key);
  snprintf(file->tag, sizeof file->tag, "\"%.16s\"", hex_format(hash, sizeof hash).text);
  if (strcmp(file->type, HTML) == 0)
    allow_inline_scripts(&file->script_hashes, file->bytes.bytes);
}

static void add_policy(Request *request, const char *script_hashes) {
  Buffer policy = {0};
  buffer_add_text(&policy, "default-src 'self'; style-src 'self' 'unsafe-inline'; "
                           "img-src 'self' data: blob:; object-src 'none'; base-uri 'self'; "
                           "form-action 'self'; script-src 'self' 'wasm-unsafe-eval'");
  buffer_add_text(&policy, script_hashes);
  buffer_add_text(&policy, "; frame-ancestors 'self'");
  Config *config = contest_config(request_site(request)->contest);
  for (size_t i = 0; i < config->server.origins.count; i++)
    buffer_printf(&policy, " %s", config->server.origins.items[i]);
  config_release(config);
  request_add_header(request, "Content-Security-Policy", buffer_text(&policy));
  buffer_free(&policy);
}

static void respond_file(Request *request, int status, PageFile *file) {
  if (!file->type) {
    buffer_free(&file->bytes);
    respond_failure(request, &(Failure){ERROR_NOT_FOUND, 0, "there is no such file"});
    return;
  }
  add_policy(request, buffer_text(&file->script_hashes));
  buffer_free(&file->script_hashes);
  request_add_header(request, "Cache-Control", "no-cache");
  request_add_header(request, "ETag", file->tag);
  bool unchanged = status == 200 && strstr(request->if_none_match.text, file->tag);
  if (unchanged)
    file->bytes.length = 0;
  respond(request, unchanged ? 304 : status, file->type, &file->bytes);
}

void respond_embedded_as(Request *request, int status, const char *path) {
  size_t length;
  const char *bytes = embedded_file(path, &length);
  PageFile file = {bytes ? content_type_of(path) : NULL};
  if (file.type) {
    buffer_add(&file.bytes, bytes, length);
    hash_contents(&file);
  }
  respond_file(request, status, &file);
}

void respond_embedded(Request *request, const char *path) {
  respond_embedded_as(request, 200, path);
}

typedef struct {
  Request *request;
  char *folder;
  Buffer path;
  PageFile file;
  bool too_large;
} DiskRead;

// Links are followed first, so that none leads out of the folder, or to a hidden file.
static int open_within(const char *folder, const char *path, const char **type) {
  char *root = realpath(folder, NULL), *real = realpath(path, NULL);
  int fd = -1;
  size_t length = root ? strlen(root) : 0;
  if (root && real && strncmp(real, root, length) == 0 && real[length] == '/' &&
      !strstr(real + length, "/.") && (*type = content_type_of(real)))
    fd = open(real, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
  free(root);
  free(real);
  return fd;
}

static void read_from_disk(void *context) {
  DiskRead *job = context;
  const char *type = NULL;
  int fd = open_within(job->folder, job->path.bytes, &type);
  if (fd < 0)
    return;
  struct stat status;
  if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
    size_t size = (size_t)status.st_size;
    job->too_large = size > PAGE_FILE_BYTES;
    if (!job->too_large &&
        read(fd, buffer_reserve(&job->file.bytes, size + 1), size) == status.st_size) {
      job->file.type = type;
      job->file.bytes.length = size;
      hash_contents(&job->file);
    }
  }
  close(fd);
}

static void answer_from_disk(void *context) {
  DiskRead *job = context;
  if (job->too_large)
    respond_failure(job->request,
                    &(Failure){ERROR_TOO_LARGE, 0, "a page's file may have at most 16 MiB"});
  else
    respond_file(job->request, 200, &job->file);
  free(job->folder);
  buffer_free(&job->path);
  free(job);
}

void respond_page_file(Request *request, const char *folder, const char *path) {
  static const char embedded[] = "embedded:";
  bool is_folder = !*path || path[strlen(path) - 1] == '/';
  Buffer whole = {0};
  buffer_printf(&whole, "%s/%s%s", folder, path, is_folder ? "index.html" : "");
  buffer_text(&whole);
  if (strncmp(folder, embedded, strlen(embedded)) == 0) {
    respond_embedded(request, whole.bytes + strlen(embedded));
    buffer_free(&whole);
    return;
  }
  DiskRead *job = memory_zeroed(sizeof *job);
  *job = (DiskRead){request, string_copy(folder), whole};
  request_work(request, read_from_disk, answer_from_disk, job);
}
