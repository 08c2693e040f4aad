/* Decodes the input as a blob of arguments and as a result, and shows what it holds. */
#include "decode/value.h"

enum { VALUES_SHOWN = 64 }; /* showing each of a deep nest would be quadratic */

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct values values = { 0 };
    struct buffer text = { 0 };
    values_add_arguments(&values, bytes_of(data, size));
    values_add_result(&values, bytes_of(data, size));
    for (uint32_t value = 0; value < values.list.count; value++) {
        buffer_truncate(&text, 0);
        value_add_place(&text, &values, value);
        if (value < VALUES_SHOWN || values.list.items[value].depth == 0)
            value_add_text(&text, &values, value, value % 2);
    }
    buffer_free(&text);
    values_free(&values);
    return 0;
}
