/* Small WPA files, and a trace to try them on. Needs no running test. */
#ifndef STACKDIVE_TESTS_SUPPORT_WPA_SAMPLES_H
#define STACKDIVE_TESTS_SUPPORT_WPA_SAMPLES_H

#include "tests/support/nettrace_builder.h"

/* The EventSource of the samples, and its GUID. */
#define STEP_SOURCE "StackDive-Demo"
#define STEP_GUID "{b2786e45-8ae8-5e11-cd09-c12565720506}"

/* Pieces of a regions file. Region N has a GUID that ends in N, which must be one digit. */
#define REGION_GUID(n) "{00000000-0000-0000-0000-00000000000" #n "}"
#define REGION(n, name, body) \
    "<Region Guid='" REGION_GUID(n) "' Name='" name "'>" body "</Region>\n"
#define STEP_EVENT(id) "<Event Provider='" STEP_GUID "' Id='" #id "'/>"
#define STEP_ENDS(start, stop) \
    "<Start>" STEP_EVENT(start) "</Start><Stop>" STEP_EVENT(stop) "</Stop>"
#define NAMED_BY_TEXT "<Naming><PayloadBased NameField='Text'/></Naming>"
#define ROOT_GUID REGION_GUID(0)
#define REGIONS_FILE(body) \
    "<InstrumentationManifest><Instrumentation><Regions>\n" \
    "<RegionRoot Guid='" ROOT_GUID "' Name='All'>\n" body \
    "</RegionRoot></Regions></Instrumentation></InstrumentationManifest>\n"

/* An event of STEP_SOURCE in process 100, with the fields Text and Number. */
struct step {
    double ms;
    uint32_t tid, id;
    const char *text;
    int32_t number;
    uint8_t version;
};

/* STEP(ms, tid, id), with as many of the other members as matter. */
#define STEP(...) ((struct step){ .ms = __VA_ARGS__ })

void nettrace_step(struct nettrace_builder *trace, struct step step);
/* A whole nettrace. The caller frees it. */
struct buffer nettrace_of_steps(const struct step *steps, size_t count);

enum wpa_sample {
    SAMPLE_REGIONS,
    SAMPLE_STACKTAGS,
    SAMPLE_WPA_PROFILE,
    SAMPLE_WPRP,
    WPA_SAMPLE_COUNT
};

/* A file of that kind that uses most of its language. */
const char *wpa_sample(enum wpa_sample kind);

#endif
