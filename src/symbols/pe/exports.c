#include "symbols/pe/exports.h"

#include <inttypes.h>
#include <stdio.h>

enum { EXPORT_LIMIT = 0x10000, NAME_LIMIT = 4097, BOUNDS_SIZE = 12 };

struct export_table {
    uint32_t first_ordinal, address_count, name_count;
    uint32_t addresses, names, name_indexes;
};

static uint32_t table_entry(struct pe *pe, uint32_t table, uint32_t index, size_t width)
{
    struct cursor c = pe_read(pe, table + (uint64_t)index * width, width);
    uint32_t entry = (uint32_t)cursor_unsigned(&c, width);
    pe->is_damaged |= !cursor_ok(&c);
    return entry;
}

static void add_export(struct pe *pe, uint32_t address, struct bytes name,
                       struct functions *functions)
{
    /* An address inside the directory is the text of a forwarder to another image. */
    struct pe_part exports = pe->directories[DIRECTORY_EXPORTS];
    bool is_forwarder = address >= exports.start && address - exports.start < exports.size;
    const struct section *section = pe_section_at(pe, address);
    if (section && section->is_executable && !is_forwarder)
        functions_add_label(functions, address, section->end, name, DECORATION_LINKER);
}

static void read_named_exports(struct pe *pe, const struct export_table *table, bool *has_name,
                               struct functions *functions)
{
    uint64_t text_size = 0;
    for (uint32_t i = 0; i < table->name_count && !pe->is_damaged; i++) {
        uint32_t index = table_entry(pe, table->name_indexes, i, 2);
        uint32_t address = table_entry(pe, table->addresses, index, 4);
        struct cursor c = pe_read(pe, table_entry(pe, table->names, i, 4), NAME_LIMIT);
        struct bytes name = cursor_text8(&c);
        /* Names that share their text could otherwise outgrow the file many times over. */
        text_size += name.size;
        pe->is_damaged |=
            !cursor_ok(&c) || index >= table->address_count || text_size > file_size(pe->file);
        has_name[index] = true;
        add_export(pe, address, name, functions);
    }
}

static void read_exports(struct pe *pe, struct functions *functions)
{
    struct cursor c = pe_read(pe, pe->directories[DIRECTORY_EXPORTS].start, 40);
    struct export_table table;
    cursor_skip(&c, 16);
    table.first_ordinal = cursor_u32(&c);
    table.address_count = cursor_u32(&c);
    table.name_count = cursor_u32(&c);
    table.addresses = cursor_u32(&c);
    table.names = cursor_u32(&c);
    table.name_indexes = cursor_u32(&c);
    pe->is_damaged |= !cursor_ok(&c) || MAX(table.address_count, table.name_count) > EXPORT_LIMIT;

    bool *has_name = allocate(EXPORT_LIMIT, sizeof *has_name);
    read_named_exports(pe, &table, has_name, functions);
    for (uint32_t i = 0; i < table.address_count && !pe->is_damaged; i++) {
        if (has_name[i])
            continue;
        char name[32];
        snprintf(name, sizeof name, "Ordinal%" PRIu32, table.first_ordinal + i);
        add_export(pe, table_entry(pe, table.addresses, i, 4), bytes_of_text(name), functions);
    }
    free(has_name);
}

/* The table for unwinding has the bounds of every function that calls another. */
static void read_function_bounds(struct pe *pe, struct functions *functions)
{
    struct pe_part table = pe->directories[DIRECTORY_EXCEPTIONS];
    pe->is_damaged |= table.size > file_size(pe->file);
    for (uint32_t done = 0; table.size - done >= BOUNDS_SIZE && !pe->is_damaged;) {
        struct cursor c = pe_read(pe, (uint64_t)table.start + done, table.size - done);
        pe->is_damaged |= cursor_left(&c) < BOUNDS_SIZE;
        for (; cursor_left(&c) >= BOUNDS_SIZE; done += BOUNDS_SIZE) {
            uint32_t start = cursor_u32(&c), end = cursor_u32(&c);
            cursor_skip(&c, 4);
            functions_add_procedure(functions, start, end, bytes_of_text(""), DECORATION_NONE);
        }
    }
}

bool exports_read(const struct file *file, const struct image_identity *wanted,
                  struct functions *functions, struct error *error)
{
    struct pe pe;
    if (!pe_open(&pe, file, error))
        return false;
    if (pe.identity.link_time != wanted->link_time || pe.identity.size != wanted->size)
        return FAIL(error, ERROR_INPUT,
                    "for another build: its link time and size do not match the trace's");
    if (pe.directories[DIRECTORY_EXPORTS].size == 0)
        return true;
    read_exports(&pe, functions);
    if (pe.machine == MACHINE_X64)
        read_function_bounds(&pe, functions);
    if (pe.is_damaged) {
        functions_free(functions);
        return FAIL(error, ERROR_INPUT, "damaged in its table of exports or of functions");
    }
    functions_seal(functions);
    return true;
}
