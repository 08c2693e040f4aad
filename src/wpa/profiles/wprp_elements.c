#include "wpa/profiles/wprp_elements.h"

static struct bytes id_key(struct wprp_elements *elements, const char *kind, const char *id)
{
    return bytes_of_text(arena_format(elements->arena, "%s %s", kind, id));
}

void wprp_elements_index(struct wprp_elements *elements, const struct xml_node *top)
{
    for (const struct xml_node *node = top; node; node = xml_node_following(node, top)) {
        const char *id = xml_node_attribute(node, "Id");
        if (id &&
            intern_add(&elements->ids, id_key(elements, node->name, id)) == elements->nodes.count)
            ARRAY_PUSH(elements->nodes, node);
    }
}

const struct xml_node *wprp_element_named(struct wprp_elements *elements,
                                          const struct xml_node *user, const char *kind,
                                          const char *id)
{
    uint32_t index = intern_find(&elements->ids, id_key(elements, kind, id));
    if (index < elements->nodes.count)
        return elements->nodes.items[index];
    xml_node_warn(user, elements->warnings,
                  "refers to %s, which the file does not define; if it is built into WPR, what it "
                  "records is not known here",
                  id);
    return NULL;
}

bool ancestry_trace(struct wprp_elements *elements, const struct xml_node *node,
                    struct ancestry *ancestry)
{
    for (ancestry->count = 0; node; ancestry->count++) {
        if (ancestry->count == INHERITANCE_LIMIT)
            return xml_node_fail(node, elements->error, "has a Base that leads back to itself");
        ancestry->nodes[ancestry->count] = node;
        const char *base = xml_node_attribute(node, "Base");
        node = base && *base ? wprp_element_named(elements, node, node->name, base) : NULL;
    }
    return true;
}

const struct xml_node *ancestry_holder(const struct ancestry *ancestry, const char *attribute)
{
    for (size_t i = 0; i < ancestry->count; i++)
        if (xml_node_attribute(ancestry->nodes[i], attribute))
            return ancestry->nodes[i];
    return ancestry->nodes[0];
}

bool wprp_operation(struct wprp_elements *elements, const struct xml_node *list, int *operation)
{
    *operation = LIST_SET;
    return xml_node_choice(list, "Operation", "Set Add Remove", operation, elements->error);
}

const char *wprp_value(const struct xml_node *item)
{
    return xml_node_attribute(item, "Value");
}

static bool edit_values(struct wprp_elements *elements, const struct xml_node *list,
                        struct wprp_values *values)
{
    int operation;
    if (!wprp_operation(elements, list, &operation))
        return false;
    if (operation == LIST_SET)
        values->items.count = 0;
    FOR_EACH_CHILD (item, list) {
        const char *value;
        if (!xml_node_text(item, "Value", &value, elements->error))
            return false;
        if (++values->listed > WPRP_VALUE_LIMIT)
            return xml_node_fail(list, elements->error, "comes to more than %d values",
                                 WPRP_VALUE_LIMIT);
        size_t kept = 0;
        for (size_t i = 0; i < values->items.count; i++)
            if (strcmp(wprp_value(values->items.items[i]), value) != 0)
                values->items.items[kept++] = values->items.items[i];
        values->items.count = kept;
        if (operation != LIST_REMOVE)
            ARRAY_PUSH(values->items, item);
    }
    return true;
}

bool ancestry_values(struct wprp_elements *elements, const struct ancestry *ancestry,
                     const char *name, struct wprp_values *values)
{
    for (size_t i = ancestry->count; i-- > 0;) {
        FOR_EACH_CHILD (list, ancestry->nodes[i]) {
            if (xml_node_is(list, name) && !edit_values(elements, list, values))
                return false;
        }
    }
    return true;
}

void wprp_elements_free(struct wprp_elements *elements)
{
    intern_free(&elements->ids);
    ARRAY_FREE(elements->nodes);
}
