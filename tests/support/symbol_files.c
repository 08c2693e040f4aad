#include "tests/support/symbol_files.h"

#include <archive.h>
#include <archive_entry.h>

struct bytes built(struct buffer file)
{
    struct bytes copy = bytes_of(arena_copy(test_arena(), buffer_bytes(&file)), file.size);
    buffer_free(&file);
    return copy;
}

struct bytes app_pdb(uint32_t age, const char *procedure)
{
    return built(pdb_build(&(struct pdb_plan){
        .identity = { APP_GUID, age },
        PDB_SYMBOLS({ PDB_PROCEDURE, 0x1000, 0x100, .name = procedure }),
    }));
}

struct file *file_of_bytes(struct bytes content)
{
    struct error error = { 0 };
    struct file *file = file_temporary(&error);
    ck_assert_msg(file && file_append(file, content, &error), "%s", error.message);
    return file;
}

/* Most of a built file is padding, so a change goes next to a byte that is not zero. */
struct bytes with_damage(struct bytes whole, uint64_t *seed)
{
    static const uint8_t extremes[] = { 0, 1, 0x7F, 0x80, 0xFF };
    uint8_t *copy = (uint8_t *)arena_copy(test_arena(), whole);
    for (unsigned changes = 1 + random_below(seed, 3); changes > 0;) {
        size_t at = random_below(seed, (uint32_t)whole.size);
        if (whole.data[at] == 0)
            continue;
        at += random_below(seed, 4);
        copy[MIN(at, whole.size - 1)] = random_below(seed, 2)
                                            ? extremes[random_below(seed, COUNT_OF(extremes))]
                                            : (uint8_t)random_below(seed, 256);
        changes--;
    }
    return bytes_of(copy, whole.size);
}

const char *scratch_zip_of(const char *name, const struct zip_member *members)
{
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    ck_assert_int_eq(archive_write_open_filename(zip, scratch_path(name)), ARCHIVE_OK);
    for (; members->name; members++) {
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, members->name);
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        archive_entry_set_size(entry, (la_int64_t)members->content.size);
        ck_assert_int_eq(archive_write_header(zip, entry), ARCHIVE_OK);
        archive_write_data(zip, members->content.data, members->content.size);
        archive_entry_free(entry);
    }
    ck_assert_int_eq(archive_write_free(zip), ARCHIVE_OK);
    return scratch_path(name);
}

const char *scratch_listing(const char *folder)
{
    return run_shell(
               "cd '%s' && find . ! -name . \\( -type f -o -empty \\) | cut -c3- | LC_ALL=C sort",
               folder)
        .out;
}

const char *function_name_at(const struct functions *functions, uint32_t address)
{
    const struct function *function = functions_find(functions, address);
    if (!function)
        return "?";
    struct buffer name = { 0 };
    demangle(&name, function->name, function->decoration);
    return (const char *)built(name).data;
}

static const char *kept(const char *text)
{
    return arena_text(test_arena(), text ? text : "");
}

struct search_report search_for(struct search *search, const char *pdb_name)
{
    struct wanted_symbols wanted = {
        pdb_name, "app.dll", { APP_GUID, APP_AGE }, .image = { APP_LINK_TIME, PE_SIZE }
    };
    struct found_symbols finding = { 0 };
    struct error error = { 0 };
    ck_assert_msg(search_run(search, &wanted, &finding, NULL, &error), "%s", error.message);
    struct search_report report = {
        finding.kind,
        function_name_at(&finding.functions, 0x1000),
        kept(finding.origin),
        kept(finding.file_trouble),
        kept(finding.server_trouble),
        kept(finding.cache_trouble),
    };
    found_symbols_free(&finding);
    return report;
}

struct search_report search_for_app(const char *trace_path, const char *symbol_path)
{
    struct error error = { 0 };
    struct input *input = trace_path ? input_open(trace_path, NULL, &error)
                                     : input_of_bytes("trace", bytes_of_text("trace"), &error);
    ck_assert_msg(input, "%s", error.message);
    struct search *search = search_new(input, symbol_path);
    struct search_report report = search_for(search, "app.pdb");
    search_free(search);
    input_close(input);
    return report;
}
