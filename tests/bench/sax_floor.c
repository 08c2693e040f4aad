/* The floor for reading an export: one thread inflates FILE into a SAX pass that does nothing. */
#include <libxml/parser.h>
#include <stdio.h>
#include <zlib.h>

enum { CHUNK_SIZE = 256 * 1024 };

/* Without this callback libxml2 would fall back on its older, slower interface. */
static void ignore_element(void *context, const xmlChar *name, const xmlChar *prefix,
                           const xmlChar *uri)
{
    (void)context, (void)name, (void)prefix, (void)uri;
}

int main(int argc, char **argv)
{
    gzFile file = argc == 2 ? gzopen(argv[1], "rb") : NULL;
    if (!file) {
        fprintf(stderr, "usage: sax_floor FILE.gz\n");
        return 2;
    }
    gzbuffer(file, CHUNK_SIZE);
    xmlSAXHandler nothing = { .initialized = XML_SAX2_MAGIC, .endElementNs = ignore_element };
    xmlParserCtxtPtr parser = xmlCreatePushParserCtxt(&nothing, NULL, NULL, 0, NULL);
    xmlCtxtUseOptions(parser, XML_PARSE_HUGE | XML_PARSE_NONET);

    char chunk[CHUNK_SIZE];
    int size;
    while ((size = gzread(file, chunk, sizeof chunk)) > 0)
        xmlParseChunk(parser, chunk, size, 0);
    xmlParseChunk(parser, NULL, 0, 1);

    int status = size == 0 && parser->wellFormed ? 0 : 1;
    xmlFreeParserCtxt(parser);
    gzclose(file);
    return status;
}
