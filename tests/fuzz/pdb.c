/* Reads the input as a PDB, as an image and as a cabinet. Samples have a zeroed identity. */
#include "symbols/pdb/pdb.h"

#include "symbols/cabinet.h"
#include "symbols/pe/exports.h"
#include "tests/support/pdb_builder.h"

static void locate(struct pdb_lines *lines, const struct function *function, uint32_t offset)
{
    struct location location = { .function = function };
    struct error error;
    if (lines && function)
        pdb_lines_locate(lines, offset, LOCATE_LINES, &location, &error);
    if (location.file)
        source_file_compare(location.file, bytes_of_text(location.file->path));
}

static void search_and_free(struct functions *functions, struct pdb_lines *lines)
{
    locate(lines, functions_find(functions, 0x06000001), 4);
    for (uint32_t address = 0xFF0; address < 0x1100; address += 8) {
        const struct function *function = functions_find(functions, address);
        struct buffer name = { 0 };
        if (function)
            demangle(&name, function->name, function->decoration);
        buffer_free(&name);
        locate(lines, function, function ? functions_offset(functions, function, address) : 0);
    }
    functions_free(functions);
    pdb_lines_free(lines);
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
    struct pdb_lines *lines;
    for (enum pdb_code code = PDB_NATIVE; code <= PDB_MANAGED; code++)
        if (pdb_read(file, &(struct pdb_identity){ 0 }, code, &functions, &lines, NULL, &error))
            search_and_free(&functions, lines);
    if (exports_read(file, &(struct image_identity){ .size = PE_SIZE }, &functions, &error))
        search_and_free(&functions, NULL);
    file_close(file);
    return 0;
}
