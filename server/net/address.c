#include "net/address.h"

#include <arpa/inet.h>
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

bool address_in_range(Address address, const char *range) {
  AddressText first;
  int length = (int)strcspn(range, "/");
  snprintf(first.text, sizeof first.text, "%.*s", length, range);
  Address base;
  if (!address_parse(first.text, &base))
    return false;
  unsigned long bits = ADDRESS_BITS;
  if (range[length]) {
    char *end;
    bits = strtoul(range + length + 1, &end, 10);
    if (*end || end == range + length + 1 || bits > ADDRESS_BITS)
      return false;
    bits += strchr(first.text, ':') ? 0 : IPV4_OFFSET * 8;
  }
  if (bits > ADDRESS_BITS || memcmp(&address, &base, bits / 8) != 0)
    return false;
  return bits % 8 == 0 ||
         (address.s6_addr[bits / 8] ^ base.s6_addr[bits / 8]) >> (8 - bits % 8) == 0;
}
