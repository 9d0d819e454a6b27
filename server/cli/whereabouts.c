#include "cli/whereabouts.h"

#include <uv.h>

#include "base/address.h"
#include "proto/memory.h"

const char *state_folder(const Arguments *arguments, const Config *config) {
  const char *flag = flag_text(arguments, "state");
  const char *setting = config ? config->server.state_dir : NULL;
  return flag ? flag : setting ? setting : DEFAULT_STATE_DIR;
}

static AddressText network_address(void) {
  AddressText found = {"127.0.0.1"};
  uv_interface_address_t *interfaces;
  int count;
  if (uv_interface_addresses(&interfaces, &count) != 0)
    return found;
  for (int i = 0; i < count; i++) {
    const struct sockaddr_in *address = &interfaces[i].address.address4;
    if (!interfaces[i].is_internal && address->sin_family == AF_INET) {
      uv_ip4_name(address, found.text, sizeof found.text);
      break;
    }
  }
  uv_free_interface_addresses(interfaces, count);
  return found;
}

char *players_url(const ServerSettings *settings, const char *listen) {
  if (settings->public_url)
    return string_copy(settings->public_url);
  Buffer url = {0};
  buffer_add_text(&url, settings->tls_certificate ? "https://" : "http://");
  if (strstr(listen, "0.0.0.0:") == listen || strstr(listen, "[::]:") == listen)
    buffer_printf(&url, "%s%s", network_address().text, strrchr(listen, ':'));
  else
    buffer_add_text(&url, listen);
  return buffer_text(&url);
}
