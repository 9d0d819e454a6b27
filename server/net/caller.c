#include "net/caller.h"

#include <stdio.h>
#include <strings.h>

HeaderValue header_value(struct lws *wsi, enum lws_token_indexes header) {
  HeaderValue value;
  value.text[0] = '\0';
  if (lws_hdr_total_length(wsi, header) > 0 &&
      lws_hdr_copy(wsi, value.text, sizeof value.text, header) < 0)
    strcpy(value.text, "?");
  return value;
}

bool has_whole_request_line(struct lws *wsi) {
  return lws_hdr_total_length(wsi, WSI_TOKEN_HTTP) == (int)strlen("HTTP/1.1");
}

static const char *skip_scheme(const char *url) {
  const char *slashes = strstr(url, "://");
  return slashes ? slashes + 3 : url;
}

// The length of "HOST:PORT" without its port.
static size_t host_length(const char *authority) {
  return authority[0] == '[' ? strcspn(authority, "]") + 1 : strcspn(authority, ":/");
}

static bool has_origin(const char *url, const char *origin) {
  size_t length = strlen(origin);
  return url && strncasecmp(url, origin, length) == 0 && (!url[length] || url[length] == '/');
}

static bool has_host(const char *url, const char *name) {
  if (!url)
    return false;
  const char *host = skip_scheme(url);
  return host_length(host) == strlen(name) && strncasecmp(host, name, strlen(name)) == 0;
}

static bool is_allowed_origin(const ServerSettings *settings, const char *origin,
                              const char *host) {
  if (!*origin || strcasecmp(skip_scheme(origin), host) == 0 ||
      has_origin(settings->public_url, origin))
    return true;
  for (size_t i = 0; i < settings->origins.count; i++) {
    const char *allowed = settings->origins.items[i];
    if (strcmp(allowed, "*") == 0 || has_origin(allowed, origin))
      return true;
  }
  return false;
}

// Any site can point a public DNS name of its own at 127.0.0.1, and its pages are then of the same
// origin as this daemon. It cannot do so with an address, a name without a dot, or *.localhost.
static bool is_own_name(const ServerSettings *settings, HeaderValue host) {
  char *name = host.text;
  if (name[0] == '[')
    return true;
  name[host_length(name)] = '\0';
  const char *last_dot = strrchr(name, '.');
  Address address;
  if (!last_dot)
    return strcmp(name, "?") != 0;
  if (strcasecmp(last_dot, ".localhost") == 0 || address_parse(name, &address) ||
      has_host(settings->public_url, name))
    return true;
  for (size_t i = 0; i < settings->origins.count; i++) {
    if (has_host(settings->origins.items[i], name))
      return true;
  }
  return false;
}

static bool is_trusted(const ServerSettings *settings, Address address) {
  for (size_t i = 0; i < settings->trusted_proxies.count; i++) {
    if (address_in_range(address, settings->trusted_proxies.items[i]))
      return true;
  }
  return false;
}

// Each proxy appends the address it saw, so the list is believed from its end for as long as the
// one who wrote it is trusted.
static Address follow_proxies(const ServerSettings *settings, struct lws *wsi, Address address) {
  int room = lws_hdr_total_length(wsi, WSI_TOKEN_X_FORWARDED_FOR) + 2;
  if (room == 2 || !is_trusted(settings, address))
    return address;
  Buffer list = {0};
  lws_hdr_copy(wsi, buffer_reserve(&list, (size_t)room), room, WSI_TOKEN_X_FORWARDED_FOR);
  for (bool more = true; more && is_trusted(settings, address);) {
    char *comma = strrchr(list.bytes, ',');
    char *last = comma ? comma + 1 : list.bytes;
    Address forwarded;
    if (!address_parse(last + strspn(last, " \t"), &forwarded))
      break;
    address = forwarded;
    more = comma != NULL;
    if (comma)
      *comma = '\0';
  }
  buffer_free(&list);
  return address;
}

static void read_token(Caller *caller, struct lws *wsi) {
  static const char scheme[] = "Bearer ";
  HeaderValue header = header_value(wsi, WSI_TOKEN_HTTP_AUTHORIZATION);
  if (strncasecmp(header.text, scheme, strlen(scheme)) != 0 ||
      snprintf(caller->token, sizeof caller->token, "%s", header.text + strlen(scheme)) >=
          (int)sizeof caller->token)
    caller->token[0] = '\0';
}

void caller_read(Caller *caller, struct lws *wsi, const Site *site) {
  struct sockaddr_storage peer = {0};
  getpeername(lws_get_socket_fd(wsi), (struct sockaddr *)&peer, &(socklen_t){sizeof peer});
  HeaderValue host = header_value(wsi, WSI_TOKEN_HOST);
  Config *config = contest_config(site->contest);
  const ServerSettings *settings = &config->server;
  caller->address = address_format(follow_proxies(settings, wsi, address_of_socket(&peer)));
  caller->origin = header_value(wsi, WSI_TOKEN_ORIGIN);
  caller->origin_allowed = is_allowed_origin(settings, caller->origin.text, host.text);
  caller->knows_site_by_name = !site->loopback || is_own_name(settings, host);
  read_token(caller, wsi);
  caller->admin = secrets_is_admin_token(&site->contest->secrets, caller->token);
  config_release(config);
}
