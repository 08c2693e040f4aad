/* The kinds of symbol records that are read from a PDB. */
#ifndef STACKDIVE_SYMBOLS_PDB_RECORDS_H
#define STACKDIVE_SYMBOLS_PDB_RECORDS_H

#include <stdbool.h>

enum symbol_record {
    SYMBOL_THUNK = 0x1102,
    SYMBOL_PUBLIC = 0x110E,
    SYMBOL_STATIC_PROCEDURE = 0x110F,
    SYMBOL_GLOBAL_PROCEDURE = 0x1110,
    SYMBOL_GLOBAL_METHOD = 0x112A,
    SYMBOL_STATIC_METHOD = 0x112B,
    SYMBOL_SEPARATED_CODE = 0x1132,
    SYMBOL_STATIC_PROCEDURE_ID = 0x1146,
    SYMBOL_GLOBAL_PROCEDURE_ID = 0x1147,
    SYMBOL_INLINE_SITE = 0x114D,
    SYMBOL_INLINE_SITE_END = 0x114E,
    SYMBOL_COUNTED_INLINE_SITE = 0x115D, /* from a build that was guided by a profile */
};

static inline bool symbol_is_procedure(unsigned kind)
{
    return kind == SYMBOL_STATIC_PROCEDURE || kind == SYMBOL_GLOBAL_PROCEDURE ||
           kind == SYMBOL_STATIC_PROCEDURE_ID || kind == SYMBOL_GLOBAL_PROCEDURE_ID;
}

static inline bool symbol_is_inline_site(unsigned kind)
{
    return kind == SYMBOL_INLINE_SITE || kind == SYMBOL_COUNTED_INLINE_SITE;
}

#endif
