/* Internet addresses, and the certificates that the machine trusts. */
#ifndef STACKDIVE_OS_NETWORK_H
#define STACKDIVE_OS_NETWORK_H

#include "base/buffer.h"

/* Appends an address of 4 bytes (IPv4) or of 16 (IPv6) as people write it. */
void ip_address_add(struct buffer *out, struct bytes address);

/* The file that the environment names, or else the one that the system has, or else NULL. */
const char *trusted_certificates_file(void);

#endif
