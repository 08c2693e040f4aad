/* Splices a stream with itself, once as events and once as a rundown, and writes a window of it. */
#include "formats/nettrace/splice.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void take(struct splice *splice, const uint8_t *data, size_t size, size_t step)
{
    struct strand *strand = strand_new();
    bool ok = true;
    for (size_t at = 0; ok && at < size; at += step) {
        buffer_add(strand_input(strand), data + at, MIN(step, size - at));
        ok = splice_take(splice, strand);
    }
    strand_free(strand);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct splice *splice = splice_new();
    struct splice_extent extent;
    struct error error;

    take(splice, data, size, 61);
    splice_trim(splice, 10, 4096);
    splice_begin_rundown(splice);
    take(splice, data, size, size);
    splice_end_rundown(splice, true);
    splice_wants_rundown(splice);

    struct file *file = file_temporary(&error);
    if (file)
        splice_write(splice, 5, 1024, file, &extent, &error);
    file_close(file);
    splice_free(splice);
    return 0;
}
