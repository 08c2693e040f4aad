#include "os/network.h"

#include <arpa/inet.h>

void ip_address_add(struct buffer *out, struct bytes address)
{
    char text[INET6_ADDRSTRLEN];
    if (inet_ntop(address.size == 4 ? AF_INET : AF_INET6, address.data, text, sizeof text))
        buffer_add_text(out, text);
}
