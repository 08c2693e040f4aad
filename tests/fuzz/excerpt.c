/* Any bytes as a large file, of which an excerpt is read. */
#include "document/document.h"
#include "os/posix.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *file = tmpfile();
    if (!file || !write_all(fileno(file), bytes_of(data, size)))
        abort();
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    document_close(document_open_excerpt(path, NULL, size / 64, NULL));
    fclose(file);
    return 0;
}
