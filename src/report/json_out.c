#include "report/json_out.h"

#include "base/number.h"
#include "io/json.h"

#include <math.h>

static void new_line(struct json_out *json)
{
    buffer_add_char(&json->text, '\n');
    buffer_repeat(&json->text, "  ", json->depth);
}

static void begin_item(struct json_out *json, const char *key)
{
    if (json->has_items)
        buffer_add_char(&json->text, ',');
    if (json->depth > 0)
        new_line(json);
    if (key) {
        json_add_string(&json->text, key);
        buffer_add_text(&json->text, ": ");
    }
    json->has_items = true;
}

void json_out_open(struct json_out *json, const char *key, char bracket)
{
    begin_item(json, key);
    buffer_add_char(&json->text, bracket);
    json->depth++;
    json->has_items = false;
}

void json_out_close(struct json_out *json, char bracket)
{
    json->depth--;
    if (json->has_items)
        new_line(json);
    buffer_add_char(&json->text, bracket);
    json->has_items = true;
    if (json->depth == 0)
        new_line(json);
}

void json_out_text(struct json_out *json, const char *key, const char *text)
{
    begin_item(json, key);
    if (text)
        json_add_string(&json->text, text);
    else
        buffer_add_text(&json->text, "null");
}

void json_out_number(struct json_out *json, const char *key, double number)
{
    begin_item(json, key);
    buffer_add_text(&json->text,
                    isfinite(number) ? number_plain(number, DECIMALS_FOR_PROGRAMS).text : "null");
}

static void add_warnings(struct json_out *json, const struct warnings *warnings, bool notes)
{
    for (size_t i = 0; i < warnings->list.count; i++) {
        if ((warnings->list.items[i].kind == WARNING_NOTE) == notes)
            json_out_text(json, NULL, warnings->list.items[i].message);
    }
}

void json_out_remarks(struct json_out *json, struct texts notes, const struct warnings *warnings)
{
    json_out_open(json, "notes", '[');
    for (size_t i = 0; i < notes.count; i++)
        json_out_text(json, NULL, notes.items[i]);
    add_warnings(json, warnings, true);
    json_out_close(json, ']');

    json_out_open(json, "warnings", '[');
    add_warnings(json, warnings, false);
    json_out_close(json, ']');
}
