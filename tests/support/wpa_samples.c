#include "tests/support/wpa_samples.h"

void nettrace_step(struct nettrace_builder *trace, struct step step)
{
    struct nettrace_kind kind = { .provider = STEP_SOURCE,
                                  .id = step.id,
                                  .name = "Step",
                                  .version = step.version,
                                  .fields = "Text:string Number:i32" };
    nettrace_at(trace, step.ms);
    nettrace_as(trace, 100, step.tid);
    nettrace_event(trace, kind, PAYLOAD(WSTR(step.text ? step.text : ""), U32(step.number)),
                   NO_STACK);
}

struct buffer nettrace_of_steps(const struct step *steps, size_t count)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 0 });
    for (size_t i = 0; i < count; i++)
        nettrace_step(trace, steps[i]);
    return nettrace_finish(trace);
}

/* clang-format off */
static const char regions[] = REGIONS_FILE(
    REGION(1, "Outer",
        STEP_ENDS(1, 2) NAMED_BY_TEXT
        "<Match><Event TID='true'><Payload FieldName='Text' FieldValueRegEx='(.)'/></Event>"
        "<SelfNest TID='true'/></Match><Metadata><Team>Shell</Team></Metadata>"
        REGION(2, "Inner", STEP_ENDS(3, 4) "<Match><Parent PID='true'/></Match>"))
    REGION(3, "Timed",
        "<Start><Duration Provider='" STEP_GUID "' Id='5' Duration='Number' Multiplier='1000000'/>"
        "</Start><Stop>" STEP_EVENT(5) "<PayloadIdentifier FieldName='Text' FieldValue='x'/></Stop>")
    REGION(4, "Between",
        "<Filter><Region RegionGuid='" REGION_GUID(2) "' Type='In'/></Filter>"
        "<Start><Region RegionGuid='" REGION_GUID(1) "'/></Start>"
        "<Stop><Region RegionGuid='" REGION_GUID(3) "'/></Stop>"));
/* clang-format on */

static const char stacktags[] =
    "<Tag Name=''>\n"
    " <Tag Name='Parse'>\n"
    "  <Tag Name='Numbers'><Entrypoint Module='APP.NI.DLL' Method='app.parser.Read?umber'/></Tag>\n"
    "  <Entrypoint Module='app.dll' Method='App.Parser::*'/></Tag>\n"
    " <Tag Name='Gate' Priority='5'><Entrypoint Module='app.dll' Method='App.Gate.*'/></Tag>\n"
    " <Tag Name='Library' Priority='-1'><Entrypoint Module='lib*'/></Tag>\n"
    " <HintTag Name='Sleep' HintOperator='Caller' OnlyShowModule='false'>\n"
    "  <Entrypoint Module='lib.dll' Method='Lib.Sleep'/></HintTag>\n"
    " <HintTag Name='Plug-in' HintOperator='Callee'>\n"
    "  <Entrypoint Module='app.dll' Method='App.Host.Call(*'/></HintTag>\n"
    "</Tag>\n";

static const char wpa_profile[] =
    "<WpaProfileContainer Version='2'><Content><Sessions><Session><FileReferences>\n"
    "<FileReference FileName='Defs\\Steps.XML' ServiceMoniker='Regions.{1}'/>\n"
    "<FileReference FileName='C:\\work\\app.stacktags' ServiceMoniker='StackFrameTag.{2}'/>\n"
    "<FileReference FileName='default.stacktags' FileNameBase='Catalog'"
    " ServiceMoniker='StackFrameTag.{2}'/>\n"
    "</FileReferences></Session></Sessions><Views><View><Graphs>\n"
    "<Graph Guid='11111111-1111-1111-1111-111111111111'><Preset Name='Battery'/></Graph>\n"
    "<Graph Guid='1ce7fd53-2344-4ea8-acd6-1a0722a51427'>\n"
    "<Preset Name='Regions' KeyColumnCount='3' InitialFilterShouldKeep='true'"
    " InitialFilterQuery='[Start Process]:=\"app.exe (100)\"'><Columns>\n"
    "<Column Name='Region Friendly Name' IsVisible='true'/>\n"
    "<Column Name='Instance Name' IsVisible='true'/><Column Name='Opcode' IsVisible='true'/>\n"
    "<Column Name='Duration' IsVisible='true'/></Columns></Preset></Graph>\n"
    "<Graph Guid='b855361e-7be0-4bc8-a754-3e8507715ca5'><Preset Name='By Stack'/></Graph>\n"
    "</Graphs></View></Views></Content></WpaProfileContainer>\n";

static const char wprp[] =
    "<WindowsPerformanceRecorder Version='1'><Profiles>\n"
    "<SystemProvider Id='Basics'><Keywords><Keyword Value='ProcessThread'/>"
    "<Keyword Value='DPC'/></Keywords></SystemProvider>\n"
    "<SystemProvider Id='Cpu' Base='Basics'>\n"
    " <Keywords Operation='Add'><Keyword Value='SampledProfile'/><Keyword Value='CSwitch'/>"
    "<Keyword Value='WDFDPC'/></Keywords>\n"
    " <Keywords Operation='Remove'><Keyword Value='DPC'/></Keywords>\n"
    " <Stacks><Stack Value='SampledProfile'/><Stack Value='CSwitch'/></Stacks></SystemProvider>\n"
    "<EventProvider Id='Steps' Name='*" STEP_SOURCE "' Level='4'/>\n"
    "<EventProvider Id='Shell' Name='Contoso-Shell'/>\n"
    "<EventProvider Id='Clr' Name='e13c0d23-ccbc-4e12-931b-d9cc2eee27e4'>\n"
    " <Keywords><Keyword Value='40008000'/><Keyword Value='0x10'/></Keywords></EventProvider>\n"
    "<Profile Id='App.Light.File' DetailLevel='Light' LoggingMode='File'><Collectors>\n"
    " <EventCollectorId Value='Events'><EventProviders><EventProviderId Value='Steps'/>\n"
    " </EventProviders></EventCollectorId></Collectors></Profile>\n"
    "<Profile Id='App.Verbose.File' Base='App.Light.File' DetailLevel='Verbose' LoggingMode='File'>\n"
    " <Collectors Operation='Add'>\n"
    " <SystemCollectorId Value='Kernel'><SystemProviderId Value='Cpu'/></SystemCollectorId>\n"
    " <EventCollectorId Value='Events'><EventProviders Operation='Add'>\n"
    " <EventProviderId Value='Clr'/><EventProviderId Value='Shell'/>\n"
    " </EventProviders></EventCollectorId></Collectors></Profile>\n"
    "</Profiles></WindowsPerformanceRecorder>\n";

const char *wpa_sample(enum wpa_sample kind)
{
    static const char *const samples[WPA_SAMPLE_COUNT] = { regions, stacktags, wpa_profile, wprp };
    return samples[kind];
}
