#include "model/calls.h"

#include "base/text.h"
#include "model/preorder.h"

#include <inttypes.h>
#include <math.h>

enum { FIRST_CAPACITY = 256 };

static void grow(struct calls *calls)
{
    uint32_t wanted = calls->capacity ? calls->capacity + calls->capacity / 2 + 1 : FIRST_CAPACITY;
    calls->parent = reallocate(calls->parent, wanted, sizeof *calls->parent);
    calls->frame = reallocate(calls->frame, wanted, sizeof *calls->frame);
    calls->sequence = reallocate(calls->sequence, wanted, sizeof *calls->sequence);
    calls->kind = reallocate(calls->kind, wanted, sizeof *calls->kind);
    if (calls->values)
        calls->values = reallocate(calls->values, wanted, sizeof *calls->values);
    if (calls->span)
        calls->span = reallocate(calls->span, wanted, sizeof *calls->span);
    calls->capacity = wanted;
}

static void keep_values(struct calls *calls)
{
    calls->values = reallocate(NULL, calls->capacity, sizeof *calls->values);
    for (uint32_t call = 0; call < calls->count; call++)
        calls->values[call] = (struct call_blobs){ NONE, NONE };
}

uint32_t calls_add(struct calls *calls, uint32_t parent, uint32_t frame, int64_t sequence,
                   enum call_kind kind)
{
    if (calls->count == calls->capacity)
        grow(calls);
    if (kind == CALL_DETAILED && !calls->values)
        keep_values(calls);

    uint32_t call = calls->count++;
    calls->parent[call] = parent;
    calls->frame[call] = frame;
    calls->sequence[call] = sequence;
    calls->kind[call] = (uint8_t)kind;
    if (calls->values)
        calls->values[call] = (struct call_blobs){ NONE, NONE };
    if (calls->span)
        calls->span[call] = (struct call_span){ NAN, NAN };
    return call;
}

uint32_t calls_add_thread(struct calls *calls, uint32_t frame, int64_t pid, int64_t tid)
{
    uint32_t call = calls_add(calls, NONE, frame, 0, CALL_THREAD);
    ARRAY_PUSH(calls->threads, (struct call_thread){ call, pid, tid });
    return call;
}

uint32_t calls_add_blob(struct calls *calls, struct bytes blob)
{
    return blob.size ? intern_add(&calls->blobs, blob) : NONE;
}

void calls_keep_times(struct calls *calls)
{
    grow(calls);
    calls->span = reallocate(NULL, calls->capacity, sizeof *calls->span);
}

static int compare_threads(const void *a, const void *b)
{
    const struct call_thread *x = a, *y = b;
    if (x->pid != y->pid)
        return COMPARE(x->pid, y->pid);
    return x->tid != y->tid ? COMPARE(x->tid, y->tid) : COMPARE(x->call, y->call);
}

uint32_t *calls_sort(struct calls *calls)
{
    uint32_t count = calls->count;
    ARRAY_SORT(calls->threads, compare_threads);
    uint32_t *order = allocate(count, sizeof *order);
    for (uint32_t call = 0, thread = 0; call < count; call++)
        order[call] = calls->parent[call] == NONE ? calls->threads.items[thread++].call : call;
    uint32_t *place = preorder_places(calls->parent, count, order);
    free(order);

    calls->parent = preorder_move_parents(calls->parent, place, count);
    calls->frame = preorder_move(calls->frame, sizeof *calls->frame, place, count);
    calls->sequence = preorder_move(calls->sequence, sizeof *calls->sequence, place, count);
    calls->kind = preorder_move(calls->kind, sizeof *calls->kind, place, count);
    calls->values = preorder_move(calls->values, sizeof *calls->values, place, count);
    calls->span = preorder_move(calls->span, sizeof *calls->span, place, count);
    calls->capacity = count;
    for (size_t i = 0; i < calls->threads.count; i++)
        calls->threads.items[i].call = place[calls->threads.items[i].call];
    return place;
}

static void *copy_column(const void *column, uint32_t count, size_t size)
{
    return column ? memcpy(reallocate(NULL, count, size), column, count * size) : NULL;
}

struct calls *calls_copy(const struct calls *calls)
{
    struct calls *copy = allocate(1, sizeof *copy);
    uint32_t count = copy->count = copy->capacity = calls->count;
    copy->parent = copy_column(calls->parent, count, sizeof *calls->parent);
    copy->frame = copy_column(calls->frame, count, sizeof *calls->frame);
    copy->sequence = copy_column(calls->sequence, count, sizeof *calls->sequence);
    copy->kind = copy_column(calls->kind, count, sizeof *calls->kind);
    copy->values = copy_column(calls->values, count, sizeof *calls->values);
    copy->span = copy_column(calls->span, count, sizeof *calls->span);
    for (uint32_t blob = 0; blob < intern_count(&calls->blobs); blob++)
        intern_add(&copy->blobs, intern_bytes(&calls->blobs, blob));
    for (size_t i = 0; i < calls->threads.count; i++)
        ARRAY_PUSH(copy->threads, calls->threads.items[i]);
    for (size_t i = 0; i < calls->methods.count; i++)
        ARRAY_PUSH(copy->methods, calls->methods.items[i]);
    return copy;
}

void calls_free(struct calls *calls)
{
    if (!calls)
        return;
    free(calls->parent);
    free(calls->frame);
    free(calls->sequence);
    free(calls->kind);
    free(calls->values);
    free(calls->span);
    intern_free(&calls->blobs);
    ARRAY_FREE(calls->threads);
    ARRAY_FREE(calls->methods);
    *calls = (struct calls){ 0 };
}

uint32_t calls_thread_frame(struct frames *frames, int64_t tid, const char *name)
{
    if (name[strspn(name, " \t\r\n")] == '\0')
        name = "";
    struct buffer label = { 0 };
    buffer_format(&label, "%s%s%" PRId64, name, *name ? " " : "", tid);
    struct frame thread = {
        .kind = FRAME_THREAD, .name = buffer_text(&label), .method = name, .id = tid
    };
    uint32_t frame = frames_add(frames, &thread);
    buffer_free(&label);
    return frame;
}

uint32_t calls_method_frame(struct frames *frames, uint64_t function_id, const char *module_path,
                            const char *type, const char *method)
{
    struct buffer name = { 0 };
    if (*type || *method)
        buffer_format(&name, "%s%s%s", type, *type ? "." : "", method);
    else
        buffer_format(&name, "0x%" PRIX64, function_id);
    struct frame code = {
        .kind = FRAME_CODE,
        .name = buffer_text(&name),
        .module = path_base_name(module_path),
        .path = module_path,
        .type = type,
        .method = *type ? method : buffer_text(&name),
        .id = (int64_t)function_id,
        .is_unnamed =
            !*type && text_starts_with(buffer_text(&name), "0x"), /* as in an export too */
    };
    uint32_t frame = frames_add(frames, &code);
    buffer_free(&name);
    return frame;
}

const struct call_thread *calls_thread_of(const struct calls *calls, uint32_t call)
{
    size_t low = 0, high = calls->threads.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (calls->threads.items[middle].call <= call)
            low = middle;
        else
            high = middle;
    }
    return &calls->threads.items[low];
}

uint64_t calls_identity(const struct calls *calls, uint32_t call)
{
    /* An export has no times, and is written in pre-order. */
    if (!calls->span)
        return call;
    const double facts[] = { (double)calls_thread_of(calls, call)->tid, calls->kind[call],
                             (double)calls->sequence[call], calls->span[call].start_ms };
    return bytes_hash(bytes_of(facts, sizeof facts));
}

double calls_duration_ms(const struct calls *calls, uint32_t call)
{
    return calls->span ? calls->span[call].end_ms - calls->span[call].start_ms : NAN;
}

const char *call_kind_name(enum call_kind kind)
{
    switch (kind) {
    case CALL_THREAD:
        return "thread";
    case CALL_MANAGED_TO_UNMANAGED:
        return "M2U";
    case CALL_UNMANAGED_TO_MANAGED:
        return "U2M";
    default:
        return "managed";
    }
}
