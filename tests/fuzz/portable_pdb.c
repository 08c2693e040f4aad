/* Reads the input as a portable PDB, or as an assembly with one in it. Samples have a zeroed GUID.
 */
#include "symbols/portable_pdb/portable_pdb.h"

static void read_source(const struct source_file *file)
{
    struct buffer text = { 0 };
    source_file_unpack(file, &text);
    source_file_compare(file, buffer_bytes(&text));
    buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error = { 0 };
    struct guid guid = { 0 };
    struct file *file = file_temporary(&error);
    if (!file || !file_append(file, bytes_of(data, size), &error))
        abort();
    struct portable_pdb *pdb = is_portable_pdb(file)
                                   ? portable_pdb_read(file, &guid, &error)
                                   : portable_pdb_read_embedded(file, &guid, &error);
    file_close(file);

    for (uint32_t token = 0x06000000; pdb && token < 0x06000008; token++) {
        for (uint32_t offset = 0; offset < 400; offset += 199) {
            struct location location = { 0 };
            if (portable_pdb_locate(pdb, token, offset, &location, &error) && location.file)
                read_source(location.file);
        }
    }
    portable_pdb_free(pdb);
    return 0;
}
