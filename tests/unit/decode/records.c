/* The decoders read by offset and the built-in layouts by name, so each checks the other. */
#include "decode/record.h"
#include "events/fields.h"
#include "events/known_events.h"
#include "events/providers.h"
#include "formats/etl/etl.h"
#include "formats/nettrace/nettrace.h"
#include "tests/support/support.h"

#include <stddef.h>

#define KERNEL "Windows Kernel"
#define CLR "Microsoft-Windows-DotNETRuntime"
#define AT(member) offsetof(struct record, member), sizeof(((struct record *)NULL)->member)

static const struct pairing {
    const char *provider;
    uint32_t id;
    const char *field;
    size_t offset, size;
} pairings[] = {
    { KERNEL, 0x010A, "Irp", AT(disk.request) },
    { KERNEL, 0x010A, "ThreadID", AT(actor.tid) },
    { KERNEL, 0x010C, "Irp", AT(disk.request) },
    { KERNEL, 0x010C, "ThreadID", AT(subject.tid) },
    { KERNEL, 0x020F, "VirtualAddress", AT(fault_address) },
    { KERNEL, 0x0220, "ThreadID", AT(actor.tid) },
    { KERNEL, 0x0301, "ProcessID", AT(subject.pid) },
    { KERNEL, 0x030A, "ProcessID", AT(subject.pid) },
    { KERNEL, 0x0501, "ThreadID", AT(subject.tid) },
    { KERNEL, 0x0501, "ThreadName", AT(thread_name) },
    { KERNEL, 0x0548, "ThreadName", AT(thread_name) },
    { KERNEL, 0x0524, "NewThreadID", AT(actor.tid) },
    { KERNEL, 0x0524, "OldThreadID", AT(context_switch.old_tid) },
    { KERNEL, 0x0532, "AwakenedThreadID", AT(woken_tid) },
    { KERNEL, 0x060B, "ProcessID", AT(subject.pid) },
    { KERNEL, 0x0F2E, "InstructionPointer", AT(sample.address) },
    { KERNEL, 0x0F2E, "ThreadID", AT(actor.tid) },
    { KERNEL, 0x1820, "ThreadID", AT(actor.tid) },
    { KERNEL, 0x1823, "StackKey", AT(stack.key) },
    { KERNEL, 0x1825, "StackKey", AT(stack.key) },
    { CLR, 10, "AllocationAmount64", AT(allocation.bytes) },
    { CLR, 10, "TypeName", AT(allocation.type) },
    { CLR, 62, "WorkID", AT(task.id) },
    { CLR, 80, "ExceptionMessage", AT(thrown.message) },
    { CLR, 80, "ExceptionFlags", AT(thrown.flags) },
    { CLR, 81, "AssociatedObjectID", AT(contention.object) },
    { CLR, 81, "LockOwnerThreadID", AT(contention.owner_tid) },
    { CLR, 143, "MethodStartAddress", AT(code.start) },
    { CLR, 143, "MethodSize", AT(code.size) },
    { CLR, 143, "MethodSignature", AT(code.signature) },
    { CLR, 152, "ModuleILPath", AT(image.path) },
    { CLR, 202, "HeapNum", AT(gc_mark.heap) },
    { CLR, 250, "MethodName", AT(handler) },
    { CLR, 303, "TypeName", AT(allocation.type) },
    { CLR, 303, "ObjectSize", AT(allocation.bytes) },
};

enum { PAYLOAD_SIZE = 400, ROUNDS = 50 };

/* Three zero bytes in a row end a string at either alignment, and no number turns negative. */
static void fill_at_random(uint8_t *payload, uint64_t *seed)
{
    for (size_t i = 0; i < PAYLOAD_SIZE; i++)
        payload[i] = i % 23 >= 20 ? 0 : (uint8_t)(1 + random_below(seed, 127));
}

static struct record record_of(const struct event *event, uint64_t wanted)
{
    struct record record = { 0 };

    record_read(&record, event, record_type_of(event->type), wanted);
    return record;
}

static struct event_type type_of(struct arena *arena, const struct pairing *pairing)
{
    struct event_type type = { .provider_guid = provider_guid_of_name(pairing->provider),
                               .id = pairing->id,
                               .version = 4 };

    type.provider = provider_of_guid(&type.provider_guid);
    type.schema = schema_of_layout(arena, known_event_of(&type)->layout);
    return type;
}

static void assert_member_is(const struct record *record, const struct pairing *pairing,
                             const struct field *field)
{
    const void *member = (const char *)record + pairing->offset;
    uint64_t named;

    if (field_integer(field, &named))
        ck_assert_uint_eq(
            pairing->size == 4 ? *(const uint32_t *)member : *(const uint64_t *)member, named);
    else
        ck_assert(bytes_equal(((const struct raw_text *)member)->bytes, field->value));
}

START_TEST(a_record_holds_what_the_field_of_that_name_does)
{
    const struct pairing *pairing = &pairings[_i];
    struct arena arena = { 0 };
    struct event_type type = type_of(&arena, pairing);
    uint8_t payload[PAYLOAD_SIZE];
    uint64_t seed = 1;

    for (int round = 0; round < ROUNDS; round++) {
        struct event event = { .type = &type,
                               .pointer_size = round % 2 ? 4 : 8,
                               .payload = bytes_of(payload, sizeof payload) };
        struct field field;
        fill_at_random(payload, &seed);
        struct record record = record_of(&event, ALL_KINDS);
        ck_assert_msg(event_field(&event, pairing->field, &field), "no field %s", pairing->field);
        assert_member_is(&record, pairing, &field);
    }
    arena_free(&arena);
}
END_TEST

START_TEST(a_record_that_is_not_wanted_is_not_decoded_but_still_has_its_thread)
{
    const uint8_t payload[] = { 7, 0, 0, 0, 9, 0, 0, 0 };
    const struct event_type type = { .provider = PROVIDER_KERNEL, .id = 0x0524 };
    struct event event = { .type = &type, .payload = bytes_of(payload, sizeof payload) };
    struct record record = record_of(&event, KIND_BIT(KIND_SAMPLE));

    ck_assert_int_eq(record.kind, KIND_SWITCH);
    ck_assert_int_eq(record.actor.tid, 7);
    ck_assert_uint_eq(record.context_switch.old_tid, 0);

    record = record_of(&event, KIND_BIT(KIND_SWITCH));
    ck_assert(record.is_whole && record.context_switch.old_tid == 9);
    event.payload.size--;
    ck_assert(!record_of(&event, KIND_BIT(KIND_SWITCH)).is_whole);
}
END_TEST

START_TEST(every_format_has_all_its_advice)
{
    const struct event_format *const formats[] = { &etl_facts, &nettrace_facts };

    for (size_t i = 0; i < COUNT_OF(formats); i++)
        for (size_t advice = 0; advice < ADVICE_COUNT; advice++)
            ck_assert_ptr_nonnull(formats[i]->advice[advice]);
}
END_TEST

Suite *records_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("records", &tests);

    tcase_add_loop_test(tests, a_record_holds_what_the_field_of_that_name_does, 0,
                        COUNT_OF(pairings));
    tcase_add_test(tests, a_record_that_is_not_wanted_is_not_decoded_but_still_has_its_thread);
    tcase_add_test(tests, every_format_has_all_its_advice);
    return suite;
}
