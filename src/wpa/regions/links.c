#include "wpa/regions/links.h"

#include "base/intern.h"

/* Definitions by GUID, and by GUID within one file, which is preferred. The first one wins. */
struct directory {
    struct intern keys;
    ARRAY(uint32_t) definitions; /* by key */
};

struct directory_key {
    struct guid guid;
    const char *file; /* compared as a pointer; NULL for any */
};

static void enter(struct directory *directory, struct directory_key key, uint32_t definition)
{
    if (intern_add(&directory->keys, bytes_of(&key, sizeof key)) == directory->definitions.count)
        ARRAY_PUSH(directory->definitions, definition);
}

static uint32_t look_up(const struct directory *directory, struct directory_key key)
{
    uint32_t id = intern_find(&directory->keys, bytes_of(&key, sizeof key));
    return id < directory->definitions.count ? directory->definitions.items[id] : NONE;
}

static void resolve(const struct directory *directory, struct region_reference *reference,
                    struct warnings *warnings)
{
    reference->definition = NONE;
    if (!reference->node)
        return;
    struct guid guid = reference->guid;
    uint32_t found = look_up(directory, (struct directory_key){ guid, reference->node->file });
    if (found == NONE)
        found = look_up(directory, (struct directory_key){ guid, NULL });
    if (found == NONE) {
        char text[GUID_TEXT_SIZE];
        xml_node_warn(
            reference->node, warnings,
            "refers to {%s}, which is not defined; add the file that has it with --regions",
            guid_format(&guid, text));
    }
    reference->definition = found;
}

static void resolve_all(struct definitions *definitions, struct warnings *warnings)
{
    struct directory directory = { 0 };
    for (uint32_t i = 0; i < definitions->list.count; i++) {
        const struct definition *definition = &definitions->list.items[i];
        enter(&directory, (struct directory_key){ definition->guid, definition->node->file }, i);
        enter(&directory, (struct directory_key){ definition->guid, NULL }, i);
    }
    for (size_t i = 0; i < definitions->endpoints.count; i++)
        resolve(&directory, &definitions->endpoints.items[i].region, warnings);
    for (size_t i = 0; i < definitions->list.count; i++)
        resolve(&directory, &definitions->list.items[i].naming.region, warnings);
    intern_free(&directory.keys);
    ARRAY_FREE(directory.definitions);
}

/* A definition on the path of the depth-first search, and how far its dependencies are followed. */
struct visit {
    uint32_t definition, next_endpoint, next_child;
};

static struct visit visit_of(const struct definitions *definitions, uint32_t index)
{
    return (struct visit){ index, definitions->list.items[index].first_endpoint, index + 1 };
}

/* A definition needs the regions that it refers to, and a container needs its children. */
static uint32_t next_dependency(const struct definitions *definitions, struct visit *visit)
{
    const struct definition *definition = &definitions->list.items[visit->definition];
    while (visit->next_endpoint < definition->end_endpoint) {
        uint32_t other = definitions->endpoints.items[visit->next_endpoint++].region.definition;
        if (other != NONE)
            return other;
    }
    if (!definition_is_container(definition) || visit->next_child == definition->end)
        return NONE;
    uint32_t child = visit->next_child;
    visit->next_child = definitions->list.items[child].end;
    return child;
}

static bool put_in_order(struct definitions *definitions, struct error *error)
{
    enum { UNSEEN, ON_PATH, PLACED };
    uint8_t *states = allocate(definitions->list.count, sizeof *states);
    ARRAY(struct visit) path = { 0 };
    bool ok = true;

    for (uint32_t first = 0; ok && first < definitions->list.count; first++) {
        if (states[first] == UNSEEN)
            ARRAY_PUSH(path, visit_of(definitions, first));
        while (ok && path.count) {
            uint32_t current = ARRAY_LAST(path).definition;
            states[current] = ON_PATH;
            uint32_t next = next_dependency(definitions, &ARRAY_LAST(path));
            if (next == NONE) {
                states[current] = PLACED;
                ARRAY_PUSH(definitions->order, current);
                path.count--;
            } else if (states[next] == ON_PATH) {
                const struct definition *list = definitions->list.items;
                ok = xml_node_fail(list[current].node, error,
                                   "\"%s\" depends on \"%s\", which in turn depends on it",
                                   list[current].name, list[next].name);
            } else if (states[next] == UNSEEN) {
                ARRAY_PUSH(path, visit_of(definitions, next));
            }
        }
    }
    ARRAY_FREE(path);
    free(states);
    return ok;
}

bool definitions_link(struct definitions *definitions, struct warnings *warnings,
                      struct error *error)
{
    resolve_all(definitions, warnings);
    return put_in_order(definitions, error);
}
