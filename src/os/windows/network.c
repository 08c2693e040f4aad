#include "os/network.h"

#include <ws2tcpip.h>

void ip_address_add(struct buffer *out, struct bytes address)
{
    char text[INET6_ADDRSTRLEN];
    if (inet_ntop(address.size == 4 ? AF_INET : AF_INET6, address.data, text, sizeof text))
        buffer_add_text(out, text);
}

/* libcurl asks Windows, which has a store of its own. */
const char *trusted_certificates_file(void)
{
    return NULL;
}
