#include "symbols/search.h"

#include "base/map.h"
#include "base/number.h"
#include "base/text.h"
#include "os/path.h"
#include "symbols/cabinet.h"
#include "symbols/server.h"
#include "symbols/symbol_path.h"

#include <inttypes.h>

enum { DEFAULT_PATIENCE_S = 15, DEFAULT_SIZE_LIMIT_MIB = 2048 };

struct search {
    struct input *input;
    const char *trace_folder; /* NULL when the trace has no place on disk */
    struct texts recorder_folders;
    struct symbol_path path;
    struct server **servers; /* by place; NULL for a folder */
    struct download_limits limits;
};

enum sought { SEEK_PDB, SEEK_EXPORTS, SEEK_MANAGED_PDB, SEEK_EMBEDDED_PDB };

/* One walk through all places, for the PDB or for the image. */
struct walk {
    struct search *search;
    const struct wanted_symbols *wanted;
    enum sought seeks;
    struct store_entry entry;
    struct texts home_folders; /* where an assembly and its PDB usually are */
    size_t place; /* NONE among the files that came with the trace */
    struct found_symbols *finding;
    struct arena scratch;
    struct progress *progress;
    struct error error;
};

static double limit_from_environment(struct search *search, const char *name, double usual)
{
    const char *text = getenv(name);
    double value;
    if (!text || !*text)
        return usual;
    if (parse_real(text, &value) && value >= 0.001 && value <= 1e9)
        return value;
    warn(&search->path.warnings, WARNING_PLAIN, "%s: \"%s\" is not a usable number, so %g applies",
         name, text, usual);
    return usual;
}

static const char *folder_of(struct arena *arena, const char *path)
{
    size_t length = (size_t)(path_base_name(path) - path);
    return length ? arena_copy(arena, bytes_of(path, length)) : ".";
}

/* WPR leaves the PDBs of precompiled code in TRACE.etl.NGENPDB; the trace may be packed later. */
static struct texts find_recorder_folders(struct arena *arena, const char *trace_path)
{
    const char *folder = folder_of(arena, trace_path);
    const char *name = path_base_name(trace_path), *dot = strrchr(name, '.');
    struct texts found = store_list_named(arena, folder, arena_format(arena, "%s.NGENPDB", name));
    if (found.count > 0 || !dot)
        return found;
    return store_list_named(arena, folder,
                            arena_format(arena, "%.*s.NGENPDB", (int)(dot - name), name));
}

struct search *search_new(struct input *input, const char *symbol_path)
{
    struct search *search = allocate(1, sizeof *search);
    search->input = input;
    search->path = symbol_path_parse(symbol_path);
    if (input_path(input)) {
        search->trace_folder = folder_of(&search->path.arena, input_path(input));
        search->recorder_folders = find_recorder_folders(&search->path.arena, input_path(input));
    }

    double mib = limit_from_environment(search, "STACKDIVE_SYMBOL_LIMIT", DEFAULT_SIZE_LIMIT_MIB);
    search->limits.size = (uint64_t)(mib * 1024 * 1024);
    search->limits.patience_s =
        limit_from_environment(search, "STACKDIVE_SYMBOL_TIMEOUT", DEFAULT_PATIENCE_S);
    search->servers = allocate(search->path.places.count, sizeof *search->servers);
    for (size_t i = 0; i < search->path.places.count; i++)
        if (search->path.places.items[i].is_server)
            search->servers[i] = server_new(search->path.places.items[i].location, search->limits);
    return search;
}

void search_free(struct search *search)
{
    for (size_t i = 0; i < search->path.places.count; i++)
        if (search->servers[i])
            server_free(search->servers[i]);
    free(search->servers);
    symbol_path_free(&search->path);
    free(search);
}

const struct warnings *search_warnings(const struct search *search)
{
    return &search->path.warnings;
}

void search_forgive_servers(struct search *search)
{
    for (size_t i = 0; i < search->path.places.count; i++)
        if (search->servers[i])
            server_forgive(search->servers[i]);
}

static bool goes_on(struct walk *walk)
{
    return walk->finding->kind == FOUND_NOTHING && !progress_cancelled(walk->progress);
}

/* Keeps the walk's error in `trouble`, after `context`, unless an earlier one is there. */
static void note_trouble(struct walk *walk, const char **trouble, const char *context)
{
    /* libcurl quotes a proxy's URL whole, with its password. */
    if (!*trouble)
        *trouble = arena_format(&walk->finding->text, "%s%s", context,
                                symbol_path_without_secrets(&walk->scratch, walk->error.message));
}

static bool read_exports(struct walk *walk, const struct file *file)
{
    struct functions *functions = &walk->finding->functions;
    bool ok = exports_read(file, &walk->wanted->image, functions, &walk->error);
    if (!ok || functions->labels.count > 0)
        return ok;
    functions_free(functions);
    return FAIL(&walk->error, ERROR_INPUT, "without exported functions");
}

static bool read_windows_pdb(struct walk *walk, struct file *file)
{
    struct found_symbols *found = walk->finding;
    bool is_managed = walk->wanted->is_managed;
    if (!pdb_read(file, &walk->wanted->pdb, is_managed ? PDB_MANAGED : PDB_NATIVE,
                  &found->functions, &found->lines, walk->progress, &walk->error))
        return false;
    if (found->functions.labels.count + found->functions.procedures.count > 0 &&
        (found->lines || !is_managed))
        return true;
    functions_free(&found->functions);
    pdb_lines_free(found->lines);
    found->lines = NULL;
    return FAIL(&walk->error, ERROR_INPUT, "without %s",
                is_managed ? "lines of managed methods" : "names of native functions");
}

static bool read_file(struct walk *walk, struct file *file)
{
    const struct guid *guid = &walk->wanted->pdb.guid;
    struct found_symbols *finding = walk->finding;

    if (walk->seeks == SEEK_EMBEDDED_PDB)
        finding->portable_pdb = portable_pdb_read_embedded(file, guid, &walk->error);
    else if (walk->seeks == SEEK_MANAGED_PDB && is_portable_pdb(file))
        finding->portable_pdb = portable_pdb_read(file, guid, &walk->error);
    else
        return walk->seeks == SEEK_EXPORTS ? read_exports(walk, file)
                                           : read_windows_pdb(walk, file);
    return finding->portable_pdb != NULL;
}

/* Its PDBs may have needed a password, and their names tell what was traced. */
static void make_private(struct arena *arena, const char *cache)
{
    folder_make(folder_of(arena, cache), true);
    folder_make(cache, true);
    path_make_private(cache);
}

static const char *managed_key(struct walk *walk, bool is_portable)
{
    struct pdb_identity identity = walk->wanted->pdb;
    char key[PDB_KEY_SIZE];
    identity.age = is_portable ? UINT32_MAX : identity.age;
    return arena_text(&walk->scratch, pdb_key(&identity, key));
}

static void fill_caches(struct walk *walk, const struct file *file)
{
    const struct symbol_path *path = &walk->search->path;
    if (walk->seeks == SEEK_MANAGED_PDB) /* it may be of the other kind than was sought */
        walk->entry.key = managed_key(walk, walk->finding->portable_pdb != NULL);
    for (size_t keeper = 0; walk->place != NONE && keeper < walk->place; keeper++) {
        const struct symbol_place *cache = &path->places.items[keeper];
        if (!symbol_path_keeps(path, keeper, walk->place))
            continue;
        if (cache->is_private)
            make_private(&walk->scratch, cache->location);
        if (!store_put(cache->location, &walk->entry, file, walk->progress, &walk->error))
            note_trouble(walk, &walk->finding->cache_trouble, "");
    }
}

/* Closes `stored`. Only what has been read from end to end, and matches, reaches a cache. */
static bool try_file(struct walk *walk, struct file *stored, const char *origin)
{
    struct file *file =
        cabinet_unpack(stored, walk->search->limits.size, walk->progress, &walk->error);
    file_close(stored);
    if (!file)
        return false;
    bool ok = read_file(walk, file);
    if (ok) {
        walk->finding->kind = walk->seeks == SEEK_EXPORTS ? FOUND_EXPORTS : FOUND_PDB;
        walk->finding->origin = arena_text(&walk->finding->text, origin);
        if (walk->seeks != SEEK_EMBEDDED_PDB) /* the key of an assembly is not known */
            fill_caches(walk, file);
    }
    file_close(file);
    return ok;
}

/* A NULL `file` is one that could not be opened. */
static void try_local_file(struct walk *walk, struct file *file, const char *label)
{
    const char **trouble = &walk->finding->file_trouble;
    if (!file)
        note_trouble(walk, trouble, "");
    else if (!try_file(walk, file, label) && walk->error.kind != ERROR_NONE)
        note_trouble(walk, trouble, arena_format(&walk->scratch, "%s is ", label));
}

static void search_folder(struct walk *walk, const char *folder)
{
    struct texts paths = store_find(&walk->scratch, folder, &walk->entry);
    for (size_t i = 0; i < paths.count && goes_on(walk); i++) {
        const char *path = store_resolve(&walk->scratch, paths.items[i], &walk->error);
        try_local_file(walk, path ? file_open(path, &walk->error) : NULL, path);
    }
}

/* Whether a member lies at NAME/KEY/NAME under a key that is not even close to the wanted one. */
static bool is_filed_under_other_key(struct walk *walk, const char *member_name)
{
    char *path = arena_text(&walk->scratch, member_name);
    const char *parts[3] = { "", "", "" };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        parts[i] = path_base_name(path);
        if (parts[i] == path)
            break;
        path[parts[i] - path - 1] = '\0';
    }
    return compare_any_case(parts[2], walk->entry.name) == 0 &&
           compare_any_case_n(parts[1], walk->entry.key, walk->entry.key_stem) != 0;
}

/* Recorders differ in the folder that they use, so any member of the right name is tried. */
static void search_archive(struct walk *walk)
{
    struct input *input = walk->search->input;
    for (size_t i = 0; i < input_member_count(input) && goes_on(walk); i++) {
        const struct member *member = input_member(input, i);
        if (!store_name_matches(path_base_name(member->name), walk->entry.name) ||
            is_filed_under_other_key(walk, member->name))
            continue;
        struct warnings damage = { 0 };
        struct file *file = input_file(input, i, &damage, walk->progress, &walk->error);
        if (file && damage.list.count > 0) {
            error_set(&walk->error, ERROR_INPUT, "%s", damage.list.items[0].message);
            file_close(file);
            file = NULL;
        }
        warnings_free(&damage);
        try_local_file(walk, file, member->label);
    }
}

static void search_server(struct walk *walk, struct server *server)
{
    const char **trouble = &walk->finding->server_trouble, *label = server_label(server);
    struct file *file = server_fetch(server, &walk->entry, walk->progress, &walk->error);
    if (!file && walk->error.kind != ERROR_NONE)
        note_trouble(walk, trouble, arena_format(&walk->scratch, "%s: ", label));
    else if (file && !try_file(walk, file, label))
        note_trouble(walk, trouble, arena_format(&walk->scratch, "%s: its answer is ", label));
}

/* Servers are asked only for PDBs: guesses are not worth a download. */
static void walk_all_places(struct walk *walk, enum sought seeks, struct store_entry entry)
{
    struct search *search = walk->search;
    walk->seeks = seeks;
    walk->entry = entry;
    walk->place = NONE;
    search_archive(walk);
    for (size_t i = 0; i < walk->home_folders.count && goes_on(walk); i++)
        search_folder(walk, walk->home_folders.items[i]);
    for (size_t i = 0; i < search->recorder_folders.count && goes_on(walk); i++)
        search_folder(walk, search->recorder_folders.items[i]);
    for (walk->place = 0; walk->place < search->path.places.count && goes_on(walk); walk->place++) {
        if (!search->servers[walk->place])
            search_folder(walk, search->path.places.items[walk->place].location);
        else if (walk->seeks == SEEK_PDB || walk->seeks == SEEK_MANAGED_PDB)
            search_server(walk, search->servers[walk->place]);
    }
}

static void seek_native(struct walk *walk)
{
    const struct wanted_symbols *wanted = walk->wanted;
    char key[PDB_KEY_SIZE];
    if (wanted->pdb_name)
        walk_all_places(
            walk, SEEK_PDB,
            (struct store_entry){ wanted->pdb_name, pdb_key(&wanted->pdb, key), PDB_GUID_DIGITS });
    if (goes_on(walk) && wanted->image_name) {
        const char *image_key = arena_format(&walk->scratch, "%08" PRIX32 "%" PRIx64,
                                             wanted->image.link_time, wanted->image.size);
        walk_all_places(
            walk, SEEK_EXPORTS,
            (struct store_entry){ wanted->image_name, image_key, strlen(image_key) + 1 });
    }
}

/* A path from a trace is followed only from a local root: a share would be sent a password. */
static void add_home_folder(struct walk *walk, const char *path)
{
    if (!path || !*path)
        return;
    if (path[0] == '/' ? path[1] != '/' && path[1] != '\\' : path[0] != '\\' && path[1] == ':')
        walk->home_folders =
            texts_with(&walk->scratch, walk->home_folders, folder_of(&walk->scratch, path));
}

/* A trace does not say which kind of PDB an assembly has, and stores file the two differently. */
static void seek_managed(struct walk *walk)
{
    const struct wanted_symbols *wanted = walk->wanted;

    add_home_folder(walk, wanted->image_path);
    if (walk->search->trace_folder)
        walk->home_folders =
            texts_with(&walk->scratch, walk->home_folders, walk->search->trace_folder);
    add_home_folder(walk, wanted->pdb_path);
    if (wanted->image_name)
        walk_all_places(walk, SEEK_EMBEDDED_PDB, (struct store_entry){ wanted->image_name, "", 0 });
    for (int is_windows = 0; is_windows <= 1 && wanted->pdb_name && goes_on(walk); is_windows++) {
        const char *key = managed_key(walk, !is_windows);
        walk_all_places(walk, SEEK_MANAGED_PDB,
                        (struct store_entry){ wanted->pdb_name, key, PDB_GUID_DIGITS });
    }
}

bool search_run(struct search *search, const struct wanted_symbols *wanted,
                struct found_symbols *finding, struct progress *progress, struct error *error)
{
    struct walk walk = { search, wanted, .finding = finding, .progress = progress };
    if (wanted->is_managed)
        seek_managed(&walk);
    else
        seek_native(&walk);
    if (finding->kind == FOUND_PDB)
        finding->file_trouble = NULL;
    arena_free(&walk.scratch);
    if (progress_update(progress, 0, error))
        return true;
    found_symbols_free(finding);
    return false;
}

void found_symbols_free(struct found_symbols *finding)
{
    functions_free(&finding->functions);
    pdb_lines_free(finding->lines);
    portable_pdb_free(finding->portable_pdb);
    arena_free(&finding->text);
    *finding = (struct found_symbols){ 0 };
}
