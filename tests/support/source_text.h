/* Computes a source of a built ETL or nettrace file, and spells it out for a test to compare. */
#ifndef STACKDIVE_TESTS_SUPPORT_SOURCE_TEXT_H
#define STACKDIVE_TESTS_SUPPORT_SOURCE_TEXT_H

#include "document/document.h"
#include "tests/support/etl_builder.h"
#include "tests/support/nettrace_builder.h"
#include "tests/support/support.h"

/* The addresses of the images and methods that the next two declare. */
#define IN_KERNEL UINT64_C(0xFFFFF80000001000)
#define IN_NTDLL UINT64_C(0x7FFE00001000)
#define IN_APP UINT64_C(0x7FF600001000)
enum { IN_MAIN = 0x1010, IN_LOAD = 0x2010, IN_PARSE = 0x3010, IN_RUNNER = 0x4010 };

/* At 1 ms on thread 11 of app.exe (10), which also has thread 12. */
struct etl_builder *etl_of_app(void);
/*
 * At 1 ms on thread 1 of process 100. The assembly App has Shop.Main, Shop.Load and Shop.Parse;
 * the runner is the core library's method that runs a task.
 */
struct nettrace_builder *nettrace_of_app(void);

/* These finish the builder. The test closes the document. */
struct document *document_of_etl(struct etl_builder *etl);
struct document *document_of_nettrace(struct nettrace_builder *trace);

/* `options` is a command line's, such as "--source cpu". Fails the test after an error. */
const struct source *source_for(struct document *document, const char *options);
/*
 * Sorted lines of "frame;frame weight". A process is its name, a thread its id, and a method has
 * no module or parameters.
 */
const char *stacks_for(struct document *document, const char *options);
const char *warnings_for(struct document *document, const char *options);
const char *usage_error_for(struct document *document, const char *options);

#endif
