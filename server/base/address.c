#include "base/address.h"

#include <arpa/inet.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { IPV4_OFFSET = 12, ADDRESS_BITS = 128 };

static Address from_ipv4(struct in_addr ipv4) {
  Address address = {.s6_addr = {[10] = 0xff, [11] = 0xff}};
  memcpy(address.s6_addr + IPV4_OFFSET, &ipv4, sizeof ipv4);
  return address;
}

bool address_parse(const char *text, Address *address) {
  struct in_addr ipv4;
  if (inet_pton(AF_INET, text, &ipv4) != 1)
    return inet_pton(AF_INET6, text, address) == 1;
  *address = from_ipv4(ipv4);
  return true;
}

Address address_of_socket(const struct sockaddr_storage *socket_address) {
  if (socket_address->ss_family == AF_INET6)
    return ((const struct sockaddr_in6 *)socket_address)->sin6_addr;
  if (socket_address->ss_family == AF_INET)
    return from_ipv4(((const struct sockaddr_in *)socket_address)->sin_addr);
  return from_ipv4((struct in_addr){htonl(INADDR_LOOPBACK)});
}

AddressText address_format(Address address) {
  AddressText out;
  if (IN6_IS_ADDR_V4MAPPED(&address))
    inet_ntop(AF_INET, address.s6_addr + IPV4_OFFSET, out.text, sizeof out.text);
  else
    inet_ntop(AF_INET6, &address, out.text, sizeof out.text);
  return out;
}

bool address_is_loopback(Address address) {
  return address_in_range(address, "127.0.0.0/8") || address_in_range(address, "::1");
}

bool address_is_any(Address address) {
  return address_in_range(address, "0.0.0.0") || address_in_range(address, "::");
}

Address address_network(const char *text, int ipv6_bits) {
  Address network = {0};
  if (address_parse(text, &network) && !IN6_IS_ADDR_V4MAPPED(&network))
    memset(&network.s6_addr[ipv6_bits / 8], 0, sizeof network - (size_t)ipv6_bits / 8);
  return network;
}

static bool is_number_up_to(const char *text, long max) {
  return *text && !text[strspn(text, "0123456789")] && strtol(text, NULL, 10) <= max;
}

const char *address_port(const char *host_and_port) {
  const char *colon = strrchr(host_and_port, ':');
  return colon && is_number_up_to(colon + 1, UINT16_MAX) ? colon + 1 : NULL;
}

// Returns how many leading bits its addresses share with `base`, or -1.
static int parse_range(const char *range, Address *base) {
  AddressText first;
  size_t length = strcspn(range, "/");
  snprintf(first.text, sizeof first.text, "%.*s", (int)length, range);
  if (length >= sizeof first.text || !address_parse(first.text, base))
    return -1;
  if (!range[length])
    return ADDRESS_BITS;
  const char *bits = range + length + 1;
  int implied = strchr(first.text, ':') ? 0 : IPV4_OFFSET * 8;
  return is_number_up_to(bits, ADDRESS_BITS - implied) ? implied + (int)strtol(bits, NULL, 10) : -1;
}

bool address_is_range(const char *text) {
  return parse_range(text, &(Address){0}) >= 0;
}

bool address_in_range(Address address, const char *range) {
  Address base;
  int bits = parse_range(range, &base);
  if (bits < 0 || memcmp(&address, &base, (size_t)bits / 8) != 0)
    return false;
  return bits % 8 == 0 ||
         (address.s6_addr[bits / 8] ^ base.s6_addr[bits / 8]) >> (8 - bits % 8) == 0;
}
