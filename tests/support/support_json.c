/* Looks into the JSON that a run printed. */
#include "tests/support/support.h"

#include "base/array.h"

yajl_val json_parse(const char *text)
{
    /* Held until the test's process ends, so that no test need free its JSON. */
    static ARRAY(yajl_val) parsed;

    char cause[200];
    yajl_val value = yajl_tree_parse(text, cause, sizeof cause);
    ck_assert_msg(value, "bad JSON (%s): %.1000s", cause, text);
    ARRAY_PUSH(parsed, value);
    return value;
}

static yajl_val step(yajl_val value, struct bytes name)
{
    if (YAJL_IS_ARRAY(value)) {
        size_t index = strtoul((const char *)name.data, NULL, 10);
        return index < value->u.array.len ? value->u.array.values[index] : NULL;
    }
    for (size_t i = 0; YAJL_IS_OBJECT(value) && i < value->u.object.len; i++) {
        if (bytes_are(name, value->u.object.keys[i]))
            return value->u.object.values[i];
    }
    return NULL;
}

yajl_val json_find(yajl_val value, const char *path)
{
    while (*path && value) {
        size_t size = strcspn(path, "/");
        value = step(value, bytes_of(path, size));
        path += size + (path[size] == '/');
    }
    return value;
}

/* check logs every assertion that holds, which is too slow for whole tables. */
static void require(bool holds, const char *path, const char *wanted)
{
    if (!holds) {
        ck_abort_msg("the JSON has no %s at \"%s\"", wanted, path);
        abort();
    }
}

yajl_val json_at(yajl_val value, const char *path)
{
    value = json_find(value, path);
    require(value, path, "value");
    return value;
}

const char *json_text(yajl_val value, const char *path)
{
    value = json_at(value, path);
    require(YAJL_IS_STRING(value) || YAJL_IS_NULL(value), path, "text");
    return YAJL_GET_STRING(value);
}

double json_number(yajl_val value, const char *path)
{
    value = json_at(value, path);
    require(YAJL_IS_NUMBER(value), path, "number");
    return value->u.number.d;
}

size_t json_length(yajl_val value, const char *path)
{
    value = json_at(value, path);
    require(YAJL_IS_ARRAY(value) || YAJL_IS_OBJECT(value), path, "list");
    return YAJL_IS_ARRAY(value) ? value->u.array.len : value->u.object.len;
}

yajl_val json_of(struct run run)
{
    ck_assert_msg(run.status == 0, "exit status %d: %.2000s", run.status, run.err);
    return json_parse(run.out);
}
