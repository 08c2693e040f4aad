#include "query/naming.h"

#include "symbols/symbols.h"

#include <inttypes.h>

struct naming {
    struct document *document;
    bool shows_addresses;
    struct buffer text;
};

struct naming *naming_new(struct document *document, const struct query *query,
                          const double *weights, struct warnings *warnings,
                          struct progress *progress, struct error *error)
{
    (void)weights;
    (void)warnings;
    if (!progress_update(progress, 0, error))
        return NULL;
    if (!document->symbols)
        document->symbols = symbols_new();
    struct naming *naming = allocate(1, sizeof *naming);
    naming->document = document;
    naming->shows_addresses = query->addresses;
    return naming;
}

struct frame naming_frame(struct naming *naming, uint32_t id)
{
    struct frame frame = frames_get(&naming->document->trace.frames, id);
    if (frame.kind != FRAME_NATIVE)
        return frame;
    frame.is_return_address = false;
    frame.image = 0;
    if (!naming->shows_addresses || frame.id == 0) {
        frame.id = 0;
        return frame;
    }
    buffer_truncate(&naming->text, 0);
    buffer_format(&naming->text, "%s!0x%" PRIx64, *frame.module ? frame.module : "?",
                  (uint64_t)frame.id);
    frame.name = symbols_keep(naming->document->symbols, buffer_text(&naming->text));
    frame.method = strrchr(frame.name, '!') + 1;
    return frame;
}

void naming_free(struct naming *naming)
{
    if (!naming)
        return;
    buffer_free(&naming->text);
    free(naming);
}
