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

    struct intern identities; /* a binary's id is that of its identity */
    ARRAY(struct binary *) binaries;
    struct map binary_by_image;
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
}

static void forget_path(struct symbols *symbols)
{
    for (size_t i = 0; i < symbols->binaries.count; i++)
        forget(symbols->binaries.items[i]);
    if (symbols->search)
        search_free(symbols->search);
    free(symbols->path);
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
    intern_free(&symbols->identities);
    frames_free(&symbols->frames);
    free(symbols);
}

void symbols_use_path(struct symbols *symbols, const char *symbol_path)
{
    if (symbols->path && strcmp(symbols->path, symbol_path) == 0)
        return;
    forget_path(symbols);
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

static uint32_t identify(struct symbols *symbols, const struct image *image)
{
    struct wanted_symbols wanted = wanted_by(image);
    struct buffer identity = { 0 };
    char key[PDB_KEY_SIZE];
    buffer_format(&identity, "%s/%" PRIx32 "/%" PRIx64 "/%s/%s",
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
    id = identify(symbols, &symbols->trace->images.items[image]);
    map_put(&symbols->binary_by_image, image, id);
    if (id == symbols->binaries.count) {
        struct binary *binary = allocate(1, sizeof *binary);
        binary->wanted = wanted_by(&symbols->trace->images.items[image]);
        binary->first_image = image;
        ARRAY_PUSH(symbols->binaries, binary);
    }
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
    }
}

bool symbols_locate(struct symbols *symbols, uint32_t image, uint64_t address,
                    struct location *location)
{
    const struct binary *binary = symbols_binary(symbols, symbols_binary_of_image(symbols, image));
    uint64_t offset = address - symbols->trace->images.items[image].base;

    *location = (struct location){ .is_guess = binary->finding.kind == FOUND_EXPORTS };
    if (offset <= UINT32_MAX)
        location->function = functions_find(&binary->finding.functions, (uint32_t)offset);
    return location->function != NULL;
}

struct frames *symbols_frames(struct symbols *symbols)
{
    return &symbols->frames;
}
