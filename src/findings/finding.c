#include "findings/finding.h"

#include "base/builtin.h"
#include "base/number.h"
#include "io/ini.h"

#include <assert.h>
#include <math.h>

struct threshold {
    const char *section, *key;
    double value;
};

static bool match_threshold(void *context, const struct ini_entry *entry, struct error *error)
{
    struct threshold *wanted = context;

    (void)error;
    if (strcmp(entry->section, wanted->section) == 0 && strcmp(entry->key, wanted->key) == 0)
        parse_real(entry->value, &wanted->value);
    return true;
}

double finding_threshold(const struct inquiry *inquiry, const char *key)
{
    struct threshold wanted = { inquiry->kind->name, key, NAN };
    struct error error;

    ini_read(builtin_file("findings.ini"), match_threshold, &wanted, &error);
    assert(!isnan(wanted.value));
    return wanted.value;
}

struct finding *finding_add(struct inquiry *inquiry, double cost_ms, const char *frame,
                            const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *text = arena_vformat(inquiry->arena, format, arguments);
    va_end(arguments);
    ARRAY_PUSH(inquiry->found,
               (struct finding){ .kind = inquiry->kind,
                                 .text = text,
                                 .frame = frame ? arena_text(inquiry->arena, frame) : NULL,
                                 .cost_ms = cost_ms });
    return &ARRAY_LAST(inquiry->found);
}

void finding_show(struct inquiry *inquiry, struct finding *finding, const char *view, ...)
{
    struct evidence evidence = { .view = view };
    va_list arguments;

    va_start(arguments, view);
    for (const char *word; (word = va_arg(arguments, const char *));)
        evidence.arguments = texts_with(inquiry->arena, evidence.arguments, word);
    va_end(arguments);
    finding->evidence = evidence;
}

const char *finding_time(struct inquiry *inquiry, double ms)
{
    double value = ms < 999.5 ? ms : ms / 1000;

    return arena_format(inquiry->arena, "%s %s", number_grouped(value, value < 9.95).text,
                        ms < 999.5 ? "ms" : "s");
}
