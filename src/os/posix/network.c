#include "os/network.h"

#include "os/path.h"

#include <arpa/inet.h>
#include <stdlib.h>

void ip_address_add(struct buffer *out, struct bytes address)
{
    char text[INET6_ADDRSTRLEN];
    if (inet_ntop(address.size == 4 ? AF_INET : AF_INET6, address.data, text, sizeof text))
        buffer_add_text(out, text);
}

/* One static binary runs on every distribution, so their places cannot be settled at build time. */
const char *trusted_certificates_file(void)
{
    static const char *const variables[] = { "CURL_CA_BUNDLE", "SSL_CERT_FILE" };
    static const char *const places[] = {
        "/etc/ssl/certs/ca-certificates.crt", /* Debian, Ubuntu, Arch, Alpine */
        "/etc/pki/tls/certs/ca-bundle.crt", /* Red Hat, Amazon Linux, Azure Linux */
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* Fedora */
        "/etc/ssl/ca-bundle.pem", /* SUSE */
        "/etc/ssl/cert.pem",
    };
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *path = getenv(variables[i]);
        if (path && *path)
            return path;
    }
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (path_is_file(places[i]))
            return places[i];
    return NULL;
}
