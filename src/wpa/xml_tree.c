#include "wpa/xml_tree.h"

#include "base/builtin.h"
#include "base/number.h"
#include "base/text.h"
#include "io/input.h"
#include "io/xml.h"

#include <stdio.h>

/* The index of `word` in a list split at spaces, or -1. */
static int position_in(const char *list, const char *word,
                       int (*compare)(const char *, const char *, size_t))
{
    size_t size = strlen(word);
    for (int position = 0;; position++) {
        size_t length = strcspn(list, " ");
        if (length == size && compare(list, word, size) == 0)
            return position;
        if (!list[length])
            return -1;
        list += length + 1;
    }
}

static bool list_allows(const char *list, const char *word)
{
    return strcmp(list, "*") == 0 || position_in(list, word, strncmp) >= 0;
}

struct builder {
    struct arena *arena;
    const char *file;
    const struct xml_dialect *dialect;
    struct warnings *warnings;
    struct xml_node *root, *open;
    size_t skipped_depth, opaque_depth; /* 1 + the depth of the element that began it, or 0 */
    struct buffer text;
};

static const struct xml_word *find_word(const struct builder *builder, const char *name)
{
    const char *parent = builder->open ? builder->open->name : "";
    for (size_t i = 0; i < builder->dialect->word_count; i++) {
        const struct xml_word *word = &builder->dialect->words[i];
        if (position_in(word->parents, parent, strncmp) >= 0 && list_allows(word->names, name))
            return word;
    }
    return NULL;
}

static struct xml_node *new_node(struct builder *builder, const struct xml_element *element)
{
    struct arena *arena = builder->arena;
    struct xml_node *node = arena_allocate(arena, 1, sizeof *node);
    node->name = arena_text(arena, element->name);
    node->file = builder->file;
    node->line = xml_line(element);
    node->parent = builder->open;
    node->attributes = arena_allocate(arena, 2 * element->attribute_count + 1, sizeof(char *));
    for (size_t i = 0; i < element->attribute_count; i++) {
        node->attributes[2 * i] = arena_text(arena, xml_attribute_name(element, i));
        node->attributes[2 * i + 1] = arena_copy(arena, xml_attribute_value(element, i));
    }
    return node;
}

static void attach(struct builder *builder, struct xml_node *node)
{
    struct xml_node *parent = node->parent;
    if (!parent)
        builder->root = node;
    else if (parent->last_child)
        parent->last_child = parent->last_child->next = node;
    else
        parent->last_child = parent->first_child = node;
    builder->open = node;
    buffer_truncate(&builder->text, 0);
}

static bool on_open(void *context, const struct xml_element *element, struct error *error)
{
    struct builder *builder = context;
    if (builder->skipped_depth)
        return true;
    if (element->depth >= XML_TREE_DEPTH_LIMIT)
        return FAIL(error, ERROR_INPUT, "elements are nested more than %d deep",
                    XML_TREE_DEPTH_LIMIT);

    struct xml_node *node = new_node(builder, element);
    if (!builder->opaque_depth) {
        const struct xml_word *word = find_word(builder, node->name);
        if (!word && !node->parent)
            return FAIL(error, ERROR_INPUT, "not a %s: it begins with <%s>",
                        builder->dialect->description, node->name);
        if (!word) {
            xml_node_warn(node, builder->warnings, "is an unknown element in <%s>, and is ignored",
                          node->parent->name);
            builder->skipped_depth = element->depth + 1;
            return true;
        }
        for (const char **name = node->attributes; *name; name += 2)
            if (!list_allows(word->attributes, *name))
                xml_node_warn(node, builder->warnings,
                              "has the unknown attribute %s, which is ignored", *name);
        if (word->is_opaque)
            builder->opaque_depth = element->depth + 1;
    }
    attach(builder, node);
    return true;
}

static bool on_text(void *context, struct bytes text, struct error *error)
{
    struct builder *builder = context;
    (void)error;
    if (!builder->skipped_depth)
        buffer_add(&builder->text, text.data, text.size);
    return true;
}

static const char *trimmed(struct arena *arena, const char *text)
{
    text += strspn(text, " \t\r\n");
    size_t size = strlen(text);
    while (size && strchr(" \t\r\n", text[size - 1]))
        size--;
    return size ? arena_copy(arena, bytes_of(text, size)) : NULL;
}

static bool on_close(void *context, const char *name, size_t depth, struct error *error)
{
    struct builder *builder = context;
    (void)name;
    (void)error;
    if (builder->skipped_depth) {
        if (builder->skipped_depth == depth + 1)
            builder->skipped_depth = 0;
        return true;
    }
    if (builder->opaque_depth == depth + 1)
        builder->opaque_depth = 0;
    builder->open->text = trimmed(builder->arena, buffer_text(&builder->text));
    buffer_truncate(&builder->text, 0);
    builder->open = builder->open->parent;
    return true;
}

const struct xml_node *xml_tree_read(struct arena *arena, const char *path,
                                     const struct xml_dialect *dialect, struct warnings *warnings,
                                     struct error *error)
{
    static const struct xml_handler handler = { .open = on_open,
                                                .close = on_close,
                                                .text = on_text };
    struct buffer content = { 0 };
    bool is_builtin = dialect->builtin && strcmp(path, BUILTIN_PATH) == 0;
    if (!is_builtin && !read_text_file(path, &content, error)) {
        buffer_free(&content);
        return NULL;
    }

    struct builder builder = {
        .arena = arena, .file = arena_text(arena, path), .dialect = dialect, .warnings = warnings
    };
    struct stream *stream =
        stream_of_bytes(is_builtin ? builtin_file(dialect->builtin) : buffer_bytes(&content));
    bool is_whole = xml_parse(stream, &handler, &builder, NULL, error) == XML_WHOLE;
    stream_close(stream);
    buffer_free(&builder.text);
    buffer_free(&content);
    if (!is_whole)
        error_prefix(error, path);
    return is_whole ? builder.root : NULL;
}

bool xml_node_is(const struct xml_node *node, const char *name)
{
    return strcmp(node->name, name) == 0;
}

const struct xml_node *xml_node_child(const struct xml_node *node, const char *name)
{
    const struct xml_node *child = node ? node->first_child : NULL;
    while (child && !xml_node_is(child, name))
        child = child->next;
    return child;
}

const struct xml_node *xml_node_following(const struct xml_node *node, const struct xml_node *top)
{
    if (node->first_child)
        return node->first_child;
    while (node != top && !node->next)
        node = node->parent;
    return node == top ? NULL : node->next;
}

const char *xml_node_attribute(const struct xml_node *node, const char *name)
{
    for (const char **attribute = node->attributes; *attribute; attribute += 2)
        if (strcmp(*attribute, name) == 0)
            return attribute[1];
    return NULL;
}

PRINTF_LIKE(2, 0)
static char *describe(const struct xml_node *node, const char *format, va_list arguments)
{
    struct buffer message = { 0 };
    buffer_format(&message, "%s: line %ld: <%s> ", node->file, node->line, node->name);
    buffer_vformat(&message, format, arguments);
    return buffer_release(&message);
}

bool xml_node_fail(const struct xml_node *node, struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = describe(node, format, arguments);
    va_end(arguments);
    error_set(error, ERROR_INPUT, "%s", message);
    free(message);
    return false;
}

void xml_node_warn(const struct xml_node *node, struct warnings *warnings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = describe(node, format, arguments);
    va_end(arguments);
    warn(warnings, WARNING_PLAIN, "%s", message);
    free(message);
}

bool xml_node_text(const struct xml_node *node, const char *name, const char **value,
                   struct error *error)
{
    const char *text = xml_node_attribute(node, name);
    *value = text ? text : "";
    return text || xml_node_fail(node, error, "lacks the attribute %s", name);
}

bool xml_node_guid(const struct xml_node *node, const char *name, struct guid *value,
                   struct error *error)
{
    const char *text;
    if (!xml_node_text(node, name, &text, error))
        return false;
    return guid_parse(text, value) ||
           xml_node_fail(node, error, "has %s=\"%s\", which is not a GUID", name, text);
}

bool xml_node_integer(const struct xml_node *node, const char *name, int64_t least, int64_t most,
                      int64_t *value, struct error *error)
{
    const char *text = xml_node_attribute(node, name);
    if (!text || (parse_signed(text, value) && *value >= least && *value <= most))
        return true;
    return xml_node_fail(node, error,
                         "has %s=\"%s\", which is not a whole number from %lld to %lld", name, text,
                         (long long)least, (long long)most);
}

bool xml_node_choice(const struct xml_node *node, const char *name, const char *choices, int *value,
                     struct error *error)
{
    const char *text = xml_node_attribute(node, name);
    if (!text)
        return true;
    int position = position_in(choices, text, compare_any_case_n);
    if (position < 0)
        return xml_node_fail(node, error, "has %s=\"%s\", which is not one of: %s", name, text,
                             choices);
    *value = position;
    return true;
}

bool xml_node_flag(const struct xml_node *node, const char *name, bool *value, struct error *error)
{
    int choice = *value;
    if (!xml_node_choice(node, name, "false true 0 1", &choice, error))
        return false;
    *value = choice % 2;
    return true;
}
