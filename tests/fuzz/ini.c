/* The text of a config file. No entry may span lines, or take a separator into its key. */
#include "io/ini.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool check_entry(void *unused, const struct ini_entry *entry, struct error *error)
{
    (void)unused, (void)error;
    if (strpbrk(entry->section, "]\r\n") || strpbrk(entry->key, "=:\r\n") ||
        (entry->value && strpbrk(entry->value, "\r\n")))
        abort();
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    ini_read(bytes_of(data, size), check_entry, NULL, &error);
    return 0;
}
