/* A file that an output is about to replace, looked at on behalf of each format. */
#include "formats/existing.h"
#include "os/posix.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *file = tmpfile();
    if (!file || !write_all(fileno(file), bytes_of(data, size)))
        abort();
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    for (size_t i = 0; format_at(i); i++)
        if (format_at(i)->write)
            existing_file(path, format_at(i));
    fclose(file);
    return 0;
}
