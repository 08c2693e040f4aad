/* json_floor FILE: parses JSON with the library that stackdive uses, and keeps nothing. */
#include <stdio.h>
#include <yajl/yajl_parse.h>

int main(int argc, char **argv)
{
    FILE *in = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!in) {
        fputs("usage: json_floor FILE\n", stderr);
        return 2;
    }
    yajl_handle parser = yajl_alloc(NULL, NULL, NULL);
    yajl_config(parser, yajl_dont_validate_strings, 1);
    unsigned char chunk[64 * 1024];
    yajl_status status = yajl_status_ok;
    for (size_t size; status == yajl_status_ok && (size = fread(chunk, 1, sizeof chunk, in)) > 0;)
        status = yajl_parse(parser, chunk, size);
    if (status == yajl_status_ok)
        status = yajl_complete_parse(parser);
    yajl_free(parser);
    fclose(in);
    return status != yajl_status_ok;
}
