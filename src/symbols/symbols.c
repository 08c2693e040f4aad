#include "symbols/symbols.h"

#include "base/text.h"
#include "symbols/store.h"

#include <ctype.h>
#include <inttypes.h>

struct symbols {
    struct input *input;
    const struct trace *trace;
    struct frames frames;

    char *path;
    struct search *search;
    uint32_t revision; /* how often something was forgotten */

    struct intern identities; /* a binary's id is that of its identity */
    ARRAY(struct binary *) binaries;
    struct map binary_by_image;
    struct arena text; /* of assemblies */

    struct intern file_paths;
    ARRAY(const struct source_file *) files; /* by the id of their path */
};

struct symbols *symbols_new(struct input *input, const struct trace *trace)
{
    struct symbols *symbols = allocate(1, sizeof *symbols);
    symbols->input = input;
    symbols->trace = trace;
    return symbols;
}

static void forget(struct binary *binary)
{
    found_symbols_free(&binary->finding);
    binary->is_searched = false;
    binary->line_trouble = NULL;
}

static void forget_path(struct symbols *symbols)
{
    for (size_t i = 0; i < symbols->binaries.count; i++)
        forget(symbols->binaries.items[i]);
    if (symbols->search)
        search_free(symbols->search);
    free(symbols->path);
    intern_free(&symbols->file_paths);
    ARRAY_FREE(symbols->files);
}

void symbols_free(struct symbols *symbols)
{
    if (!symbols)
        return;
    forget_path(symbols);
    for (size_t i = 0; i < symbols->binaries.count; i++)
        free(symbols->binaries.items[i]);
    ARRAY_FREE(symbols->binaries);
    map_free(&symbols->binary_by_image);
    arena_free(&symbols->text);
    intern_free(&symbols->identities);
    frames_free(&symbols->frames);
    free(symbols);
}

void symbols_use_path(struct symbols *symbols, const char *symbol_path)
{
    if (symbols->path && strcmp(symbols->path, symbol_path) == 0)
        return;
    forget_path(symbols);
    symbols->revision++;
    symbols->path = copy_text(symbol_path);
    symbols->search = search_new(symbols->input, symbol_path);
}

const struct warnings *symbols_path_warnings(const struct symbols *symbols)
{
    return search_warnings(symbols->search);
}

static struct wanted_symbols wanted_by(const struct image *image)
{
    return (struct wanted_symbols){
        .pdb_name = image->pdb_name ? store_safe_name(image->pdb_name) : NULL,
        /* Without its link time, a file of the same name could be any build. */
        .image_name = image->path && image->link_time ? store_safe_name(image->path) : NULL,
        .pdb = { image->pdb_guid, image->pdb_age },
        .image = { image->link_time, image->size },
    };
}

static uint32_t identify(struct symbols *symbols, const struct image *image, const char *kind)
{
    struct wanted_symbols wanted = wanted_by(image);
    struct buffer identity = { 0 };
    char key[PDB_KEY_SIZE];
    buffer_format(&identity, "%s/%s/%" PRIx32 "/%" PRIx64 "/%s/%s", kind,
                  image->path ? path_base_name(image->path) : "", image->link_time, image->size,
                  wanted.pdb_name ? wanted.pdb_name : "", pdb_key(&wanted.pdb, key));
    for (size_t i = 0; i < identity.size; i++)
        identity.data[i] = (char)tolower((unsigned char)identity.data[i]);
    uint32_t id = intern_add(&symbols->identities, buffer_bytes(&identity));
    buffer_free(&identity);
    return id;
}

uint32_t symbols_binary_of_image(struct symbols *symbols, uint32_t image)
{
    uint32_t id = map_get(&symbols->binary_by_image, image);
    if (id != NONE)
        return id;
    id = identify(symbols, &symbols->trace->images.items[image], "native");
    map_put(&symbols->binary_by_image, image, id);
    if (id == symbols->binaries.count) {
        struct binary *binary = allocate(1, sizeof *binary);
        binary->wanted = wanted_by(&symbols->trace->images.items[image]);
        binary->first_image = image;
        ARRAY_PUSH(symbols->binaries, binary);
    }
    return id;
}

static const char *keep_text(struct symbols *symbols, const char *text)
{
    return text && *text ? arena_text(&symbols->text, text) : NULL;
}

uint32_t symbols_binary_of_assembly(struct symbols *symbols, const struct image *assembly)
{
    uint32_t id = identify(symbols, assembly, "managed");
    if (id < symbols->binaries.count)
        return id;
    struct binary *binary = allocate(1, sizeof *binary);
    struct wanted_symbols *wanted = &binary->wanted;
    binary->first_image = NONE;
    wanted->is_managed = true;
    wanted->pdb = (struct pdb_identity){ assembly->pdb_guid, assembly->pdb_age };
    /* Without a GUID, a PDB of the same name could be for any build. */
    if (!guid_is_zero(&assembly->pdb_guid)) {
        wanted->image_path = keep_text(symbols, assembly->path);
        wanted->pdb_path = keep_text(symbols, assembly->pdb_name);
        wanted->image_name = wanted->image_path ? store_safe_name(wanted->image_path) : NULL;
        wanted->pdb_name = wanted->pdb_path ? store_safe_name(wanted->pdb_path) : NULL;
    }
    ARRAY_PUSH(symbols->binaries, binary);
    return id;
}

const struct binary *symbols_binary(const struct symbols *symbols, uint32_t id)
{
    return symbols->binaries.items[id];
}

bool symbols_search(struct symbols *symbols, uint32_t id, struct progress *progress,
                    struct error *error)
{
    struct binary *binary = symbols->binaries.items[id];
    if (!binary->is_searched)
        binary->is_searched =
            search_run(symbols->search, &binary->wanted, &binary->finding, progress, error);
    return binary->is_searched;
}

void symbols_retry(struct symbols *symbols, uint32_t id)
{
    if (symbols->binaries.items[id]->finding.kind != FOUND_PDB) {
        forget(symbols->binaries.items[id]);
        search_forgive_servers(symbols->search);
        symbols->revision++;
    }
}

uint64_t symbols_revision(const struct symbols *symbols)
{
    uint32_t damaged = 0;
    for (size_t i = 0; symbols && i < symbols->binaries.count; i++)
        damaged += symbols->binaries.items[i]->line_trouble != NULL;
    return symbols ? key_of_pair(symbols->revision, damaged) : 0;
}

static void note_damage(struct binary *binary, const struct error *error)
{
    if (!binary->line_trouble)
        binary->line_trouble =
            arena_format(&binary->finding.text, "%s is %s", binary->finding.origin, error->message);
}

static void note_files(struct symbols *symbols, const struct location *location)
{
    for (; location; location = location->inlined_into)
        if (location->file &&
            intern_add(&symbols->file_paths, bytes_of_text(location->file->path)) ==
                symbols->files.count)
            ARRAY_PUSH(symbols->files, location->file);
}

static void locate_within(struct binary *binary, uint32_t offset, enum location_detail detail,
                          struct location *location)
{
    struct error error;
    if (binary->finding.lines && location->function &&
        !pdb_lines_locate(binary->finding.lines, offset, detail, location, &error))
        note_damage(binary, &error);
}

bool symbols_locate(struct symbols *symbols, uint32_t image, uint64_t address,
                    enum location_detail detail, struct location *location)
{
    uint32_t id = symbols_binary_of_image(symbols, image);
    struct binary *binary = symbols->binaries.items[id];
    const struct functions *functions = &binary->finding.functions;
    uint64_t offset = address - symbols->trace->images.items[image].base;

    *location = (struct location){ .is_guess = binary->finding.kind == FOUND_EXPORTS };
    if (offset <= UINT32_MAX)
        location->function = functions_find(functions, (uint32_t)offset);
    if (!location->function)
        return false;
    locate_within(binary, functions_offset(functions, location->function, (uint32_t)offset), detail,
                  location);
    note_files(symbols, location);
    return true;
}

bool symbols_locate_il(struct symbols *symbols, uint32_t id, uint32_t token, uint32_t il_offset,
                       struct location *location)
{
    struct binary *binary = symbols->binaries.items[id];
    struct found_symbols *finding = &binary->finding;
    struct error error;

    *location = (struct location){ .function = functions_find(&finding->functions, token) };
    locate_within(binary, il_offset, LOCATE_LINES, location);
    location->function = NULL;
    if (finding->portable_pdb &&
        !portable_pdb_locate(finding->portable_pdb, token, il_offset, location, &error))
        note_damage(binary, &error);
    note_files(symbols, location);
    return location->file != NULL;
}

bool symbols_have_lines(const struct symbols *symbols)
{
    for (size_t i = 0; i < symbols->binaries.count; i++)
        if (symbols->binaries.items[i]->finding.lines)
            return true;
    return false;
}

const char *symbols_line_trouble(const struct symbols *symbols, uint32_t id)
{
    return symbols->binaries.items[id]->line_trouble;
}

const struct source_file *symbols_source_file(const struct symbols *symbols, const char *path)
{
    uint32_t id = intern_find(&symbols->file_paths, bytes_of_text(path));
    return id == NONE ? NULL : symbols->files.items[id];
}

struct frames *symbols_frames(struct symbols *symbols)
{
    return &symbols->frames;
}
