#include "symbols/symbols.h"

struct symbols {
    struct intern strings;
};

struct symbols *symbols_new(void)
{
    return allocate(1, sizeof(struct symbols));
}

void symbols_free(struct symbols *symbols)
{
    if (!symbols)
        return;
    intern_free(&symbols->strings);
    free(symbols);
}

const char *symbols_keep(struct symbols *symbols, const char *text)
{
    return intern_copy(&symbols->strings, text);
}
