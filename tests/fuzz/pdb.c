/* Reads the input as a PDB, as an image and as a cabinet. Samples have a zeroed identity. */
#include "symbols/pdb/pdb.h"

#include "symbols/cabinet.h"
#include "symbols/pe/exports.h"
#include "tests/support/pdb_builder.h"

static void search_and_free(struct functions *functions)
{
    for (uint32_t address = 0xFF0; address < 0x1100; address += 8) {
        const struct function *function = functions_find(functions, address);
        struct buffer name = { 0 };
        if (function)
            demangle(&name, function->name, function->decoration);
        buffer_free(&name);
    }
    functions_free(functions);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error = { 0 };
    struct file *stored = file_temporary(&error);
    if (!stored || !file_append(stored, bytes_of(data, size), &error))
        abort();
    struct file *file = cabinet_unpack(stored, 1 << 20, NULL, &error);
    file_close(stored);
    if (!file)
        return 0;

    struct functions functions = { 0 };
    if (pdb_read(file, &(struct pdb_identity){ 0 }, &functions, NULL, &error) ||
        exports_read(file, &(struct image_identity){ .size = PE_SIZE }, &functions, &error))
        search_and_free(&functions);
    file_close(file);
    return 0;
}
