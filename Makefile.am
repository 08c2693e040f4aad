AM_CPPFLAGS = -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -D_FILE_OFFSET_BITS=64 \
	-I$(srcdir)/src -I$(srcdir) $(DEPS_CFLAGS) $(CURL_CFLAGS) $(CURSES_CPPFLAGS) $(CHECK_CFLAGS)
AM_CFLAGS = -std=c11 -pthread $(WARNING_CFLAGS) $(HARDENING_CFLAGS) $(SPEED_CFLAGS)
AM_LDFLAGS = $(HARDENING_LDFLAGS)
ARFLAGS = cr
LIBRARY_LIBS = libstackdive.a $(DEPS_LIBS) $(CURL_LIBS)

bin_PROGRAMS = stackdive
stackdive_SOURCES = src/main.c $(cli_files) $(tui_files)
stackdive_LDADD = $(LIBRARY_LIBS) $(CURSES_LIBS)

noinst_LIBRARIES = libstackdive.a
libstackdive_a_SOURCES = $(library_files)
nodist_libstackdive_a_SOURCES = builtin_files.c

builtin_files.c: $(builtin_files) build-aux/embed Makefile
	$(AM_V_GEN)(cd $(srcdir) && sh build-aux/embed $(builtin_files)) >$@.new && mv $@.new $@

dist_man_MANS = $(manual_files)
bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
fishcompletiondir = $(datadir)/fish/vendor_completions.d
bashcompletion_DATA = data/completions/stackdive
zshcompletion_DATA = data/completions/_stackdive
fishcompletion_DATA = data/completions/stackdive.fish

EXTRA_DIST = bootstrap build-aux/embed $(builtin_files) $(other_files)
CLEANFILES = builtin_files.c

# Tests

if HAVE_CHECK
check_LIBRARIES = libsupport.a
libsupport_a_SOURCES = $(support_files)

check_PROGRAMS = test-screen test-corpus test-cli test-unit
test_unit_SOURCES = $(unit_files)
test_cli_SOURCES = $(cli_test_files)
test_screen_SOURCES = $(screen_files)
test_corpus_SOURCES = $(corpus_files)
# The library calls back into the support code, for out_of_memory().
LDADD = libsupport.a $(LIBRARY_LIBS) libsupport.a $(CHECK_LIBS)

TESTS = $(check_PROGRAMS)
AM_TESTS_ENVIRONMENT = STACKDIVE='$(abs_builddir)/stackdive' STACKDIVE_SOURCE='$(abs_srcdir)'; \
	export STACKDIVE STACKDIVE_SOURCE;

# One program of tests/bench/ or tests/fuzz/, for the scripts there.
tool: libstackdive.a libsupport.a
	$(COMPILE) $(TOOL_FLAGS) $(LDFLAGS) -o $(TOOL) $(srcdir)/$(TOOL_SOURCE) $(LDADD) $(LIBS)
.PHONY: tool
else
check-local:
	@echo 'The tests need the check library: install it, then run configure again.' >&2; exit 1
endif

# Files

library_files = \
	src/analysis/census.c \
	src/analysis/census.h \
	src/analysis/code.c \
	src/analysis/code.h \
	src/analysis/document.c \
	src/analysis/document.h \
	src/analysis/event_match.c \
	src/analysis/event_match.h \
	src/analysis/follow_exceptions.c \
	src/analysis/follow_exceptions.h \
	src/analysis/images.c \
	src/analysis/images.h \
	src/analysis/job.c \
	src/analysis/job.h \
	src/analysis/joiner.c \
	src/analysis/joiner.h \
	src/analysis/kinds.c \
	src/analysis/kinds.h \
	src/analysis/lookup.c \
	src/analysis/lookup.h \
	src/analysis/notes.h \
	src/analysis/overview.c \
	src/analysis/overview.h \
	src/analysis/pass.c \
	src/analysis/pass.h \
	src/analysis/profiler.c \
	src/analysis/profiler.h \
	src/analysis/profiler_names.c \
	src/analysis/profiler_names.h \
	src/analysis/profiler_queue.c \
	src/analysis/profiler_queue.h \
	src/analysis/recording.c \
	src/analysis/recording.h \
	src/analysis/region_figures.c \
	src/analysis/region_figures.h \
	src/analysis/regions.c \
	src/analysis/regions.h \
	src/analysis/resolver.c \
	src/analysis/resolver.h \
	src/analysis/roster.c \
	src/analysis/roster.h \
	src/analysis/roster_events.c \
	src/analysis/source_plan.c \
	src/analysis/source_plan.h \
	src/analysis/sources/activities.c \
	src/analysis/sources/activity_path.c \
	src/analysis/sources/activity_path.h \
	src/analysis/sources/alloc.c \
	src/analysis/sources/any.c \
	src/analysis/sources/contention.c \
	src/analysis/sources/cpu.c \
	src/analysis/sources/event.c \
	src/analysis/sources/exceptions.c \
	src/analysis/sources/flights.c \
	src/analysis/sources/flights.h \
	src/analysis/sources/lineage.c \
	src/analysis/sources/lineage.h \
	src/analysis/sources/scopes.c \
	src/analysis/sources/scopes.h \
	src/analysis/sources/table.c \
	src/analysis/sources/table.h \
	src/analysis/sources/tasks.c \
	src/analysis/sources/tasks.h \
	src/analysis/sources/thread_states.c \
	src/analysis/sources/thread_states.h \
	src/analysis/sources/thread_time.c \
	src/analysis/sources/wait_causes.c \
	src/analysis/sources/wait_causes.h \
	src/analysis/tags.c \
	src/analysis/tags.h \
	src/analysis/walks.c \
	src/analysis/walks.h \
	src/analysis/wpa/endpoint_index.c \
	src/analysis/wpa/endpoint_index.h \
	src/analysis/wpa/inventory.c \
	src/analysis/wpa/inventory.h \
	src/analysis/wpa/kernel_keywords.c \
	src/analysis/wpa/kernel_keywords.h \
	src/analysis/wpa/payload_conditions.c \
	src/analysis/wpa/payload_conditions.h \
	src/analysis/wpa/recording_profile.c \
	src/analysis/wpa/recording_profile.h \
	src/analysis/wpa/region_definitions.c \
	src/analysis/wpa/region_definitions.h \
	src/analysis/wpa/region_links.c \
	src/analysis/wpa/region_links.h \
	src/analysis/wpa/region_naming.c \
	src/analysis/wpa/region_nesting.c \
	src/analysis/wpa/region_pairing.c \
	src/analysis/wpa/region_reasons.c \
	src/analysis/wpa/region_search.h \
	src/analysis/wpa/region_settling.c \
	src/analysis/wpa/tag_rules.c \
	src/analysis/wpa/tag_rules.h \
	src/analysis/wpa/wprp_elements.c \
	src/analysis/wpa/wprp_elements.h \
	src/analysis/wpa/xml_tree.c \
	src/analysis/wpa/xml_tree.h \
	src/base/arena.c \
	src/base/arena.h \
	src/base/array.c \
	src/base/array.h \
	src/base/buffer.c \
	src/base/buffer.h \
	src/base/builtin.h \
	src/base/bytes.c \
	src/base/bytes.h \
	src/base/clock.c \
	src/base/clock.h \
	src/base/cursor.c \
	src/base/cursor.h \
	src/base/decimal.c \
	src/base/decimal.h \
	src/base/error.c \
	src/base/error.h \
	src/base/guid.c \
	src/base/guid.h \
	src/base/intern.c \
	src/base/intern.h \
	src/base/map.c \
	src/base/map.h \
	src/base/memory.c \
	src/base/memory.h \
	src/base/number.c \
	src/base/number.h \
	src/base/progress.c \
	src/base/progress.h \
	src/base/relay.c \
	src/base/relay.h \
	src/base/text.c \
	src/base/text.h \
	src/base/texts.c \
	src/base/texts.h \
	src/base/thread.c \
	src/base/thread.h \
	src/events/catalog.c \
	src/events/catalog.h \
	src/events/clr_events.c \
	src/events/event.h \
	src/events/event_info.c \
	src/events/field_text.c \
	src/events/fields.c \
	src/events/fields.h \
	src/events/file_names.c \
	src/events/file_names.h \
	src/events/history.c \
	src/events/history.h \
	src/events/kernel_events.c \
	src/events/known_events.h \
	src/events/layout.c \
	src/events/manifest.c \
	src/events/manifest_chunks.c \
	src/events/merge_heap.h \
	src/events/metadata.h \
	src/events/other_events.c \
	src/events/providers.c \
	src/events/providers.h \
	src/events/schema.c \
	src/events/schema.h \
	src/events/tracelogging.c \
	src/events/value_maps.c \
	src/formats/debugtools/base64.c \
	src/formats/debugtools/base64.h \
	src/formats/debugtools/debugtools.c \
	src/formats/debugtools/debugtools.h \
	src/formats/debugtools/growing.c \
	src/formats/debugtools/instructions.c \
	src/formats/debugtools/instructions.h \
	src/formats/debugtools/read.c \
	src/formats/debugtools/write.c \
	src/formats/etl/etl.c \
	src/formats/etl/etl.h \
	src/formats/etl/lane.c \
	src/formats/etl/lane.h \
	src/formats/etl/log_file.c \
	src/formats/etl/log_file.h \
	src/formats/etl/record.c \
	src/formats/etl/record.h \
	src/formats/etl/scan.c \
	src/formats/etl/switch_batch.c \
	src/formats/etl/switch_batch.h \
	src/formats/etl/xpress.c \
	src/formats/etl/xpress.h \
	src/formats/follow.c \
	src/formats/follow.h \
	src/formats/format.c \
	src/formats/format.h \
	src/formats/formats.c \
	src/formats/nettrace/blocks.c \
	src/formats/nettrace/container.c \
	src/formats/nettrace/merge.c \
	src/formats/nettrace/merge.h \
	src/formats/nettrace/metadata.c \
	src/formats/nettrace/nettrace.c \
	src/formats/nettrace/nettrace.h \
	src/formats/nettrace/rows.c \
	src/formats/nettrace/rows.h \
	src/formats/nettrace/scan.c \
	src/formats/nettrace/stack_table.c \
	src/formats/nettrace/stack_table.h \
	src/formats/stacks/chrome_trace.c \
	src/formats/stacks/cpuprofile.c \
	src/formats/stacks/folded.c \
	src/formats/stacks/folded_write.c \
	src/formats/stacks/lines.c \
	src/formats/stacks/lines.h \
	src/formats/stacks/links.c \
	src/formats/stacks/links.h \
	src/formats/stacks/named_stacks.c \
	src/formats/stacks/named_stacks.h \
	src/formats/stacks/open_frames.c \
	src/formats/stacks/open_frames.h \
	src/formats/stacks/perf_lines.c \
	src/formats/stacks/perf_lines.h \
	src/formats/stacks/perf_script.c \
	src/formats/stacks/perfview_json.c \
	src/formats/stacks/perfview_write.c \
	src/formats/stacks/perfview_xml.c \
	src/formats/stacks/pprof.c \
	src/formats/stacks/pprof.h \
	src/formats/stacks/pprof_parse.c \
	src/formats/stacks/pprof_write.c \
	src/formats/stacks/protobuf.c \
	src/formats/stacks/protobuf.h \
	src/formats/stacks/saved.c \
	src/formats/stacks/saved.h \
	src/formats/stacks/saved_finish.c \
	src/formats/stacks/saved_json.c \
	src/formats/stacks/saved_json.h \
	src/formats/stacks/spans.c \
	src/formats/stacks/spans.h \
	src/formats/stacks/speedscope.c \
	src/formats/stacks/speedscope_write.c \
	src/formats/stacks/stoppable_sort.c \
	src/formats/stacks/stoppable_sort.h \
	src/formats/stacks/svg.c \
	src/formats/stacks/units.c \
	src/formats/stacks/units.h \
	src/formats/stacks/writers.h \
	src/io/encoding.c \
	src/io/file.c \
	src/io/file.h \
	src/io/filters.h \
	src/io/gunzip.c \
	src/io/gzip_writer.c \
	src/io/gzip_writer.h \
	src/io/input.c \
	src/io/input.h \
	src/io/json.c \
	src/io/json.h \
	src/io/limit.c \
	src/io/output.c \
	src/io/output.h \
	src/io/read_ahead.c \
	src/io/spool.c \
	src/io/spool.h \
	src/io/stream.c \
	src/io/stream.h \
	src/io/unpacker.c \
	src/io/unpacker.h \
	src/io/xml.c \
	src/io/xml.h \
	src/model/calls.c \
	src/model/calls.h \
	src/model/exception.c \
	src/model/exception.h \
	src/model/frame_parse.c \
	src/model/frames.c \
	src/model/frames.h \
	src/model/names.c \
	src/model/names.h \
	src/model/preorder.c \
	src/model/preorder.h \
	src/model/source.c \
	src/model/source.h \
	src/model/stacks.c \
	src/model/stacks.h \
	src/model/trace.c \
	src/model/trace.h \
	src/model/tree.c \
	src/model/tree.h \
	src/model/value.c \
	src/model/value.h \
	src/model/value_text.c \
	src/options/config.c \
	src/options/config.h \
	src/options/nearest.c \
	src/options/nearest.h \
	src/options/option_arguments.c \
	src/options/option_parse.c \
	src/options/option_table.c \
	src/options/option_value.c \
	src/options/options.h \
	src/options/profile.c \
	src/options/profile.h \
	src/options/profile_filter.c \
	src/options/profile_filter.h \
	src/options/words.c \
	src/options/words.h \
	src/pattern/patterns.c \
	src/pattern/patterns.h \
	src/pattern/perfview.c \
	src/pattern/perfview.h \
	src/pattern/regex.c \
	src/pattern/regex.h \
	src/query/call_filter.c \
	src/query/call_filter.h \
	src/query/call_label.c \
	src/query/call_label.h \
	src/query/call_methods.c \
	src/query/call_methods.h \
	src/query/call_query.c \
	src/query/call_query.h \
	src/query/call_select.c \
	src/query/call_select.h \
	src/query/call_sketch.c \
	src/query/call_sketch.h \
	src/query/call_watch.c \
	src/query/call_watch.h \
	src/query/callers.c \
	src/query/callers.h \
	src/query/diff.c \
	src/query/diff.h \
	src/query/event_filter.c \
	src/query/event_filter.h \
	src/query/event_list.c \
	src/query/event_list.h \
	src/query/event_tally.c \
	src/query/event_tally.h \
	src/query/event_watch.c \
	src/query/event_watch.h \
	src/query/exception_filter.c \
	src/query/exception_group.c \
	src/query/exception_stacks.c \
	src/query/exception_stacks.h \
	src/query/exceptions.c \
	src/query/exceptions.h \
	src/query/hot_path.c \
	src/query/hot_path.h \
	src/query/matcher.c \
	src/query/matcher.h \
	src/query/naming.c \
	src/query/naming.h \
	src/query/naming_binaries.c \
	src/query/naming_binaries.h \
	src/query/naming_lacks.c \
	src/query/paths.c \
	src/query/paths.h \
	src/query/picker.c \
	src/query/picker.h \
	src/query/query.h \
	src/query/region_filter.c \
	src/query/region_filter.h \
	src/query/region_scope.c \
	src/query/region_selector.c \
	src/query/region_selector.h \
	src/query/result.c \
	src/query/result.h \
	src/query/sampled/arrange.c \
	src/query/sampled/arrange.h \
	src/query/sampled/catalog.c \
	src/query/sampled/catalog.h \
	src/query/sampled/idle.c \
	src/query/sampled/idle.h \
	src/query/sampled/invert.c \
	src/query/sampled/invert.h \
	src/query/sampled/merged_calls.c \
	src/query/sampled/merged_calls.h \
	src/query/sampled/reshape.c \
	src/query/sampled/reshape.h \
	src/query/sampled/sampled.c \
	src/query/sampled/sampled.h \
	src/query/sampled/selection.c \
	src/query/sampled/selection.h \
	src/query/sampled/shape.c \
	src/query/sampled/shape.h \
	src/query/sampled/sieve.c \
	src/query/sampled/sieve.h \
	src/query/sampled/weighed.c \
	src/query/sampled/weighed.h \
	src/query/stable_names.c \
	src/query/stable_names.h \
	src/query/tagging.c \
	src/query/tagging.h \
	src/query/tidy.c \
	src/query/tidy.h \
	src/query/top.c \
	src/query/top.h \
	src/query/unique.c \
	src/query/unique.h \
	src/query/unique_plan.c \
	src/query/unique_plan.h \
	src/query/value_filter.c \
	src/query/value_filter.h \
	src/query/value_parse.c \
	src/query/value_parse.h \
	src/query/waits.c \
	src/query/waits.h \
	src/report/call_cells.c \
	src/report/call_cells.h \
	src/report/callers.c \
	src/report/diff.c \
	src/report/diff_events.c \
	src/report/diff_events.h \
	src/report/diff_table.c \
	src/report/diff_table.h \
	src/report/diff_tree.c \
	src/report/diff_tree.h \
	src/report/digest.c \
	src/report/digest.h \
	src/report/events.c \
	src/report/exceptions.c \
	src/report/export.c \
	src/report/export.h \
	src/report/facts.c \
	src/report/facts.h \
	src/report/frames.c \
	src/report/gate.c \
	src/report/gate.h \
	src/report/info.c \
	src/report/json_out.c \
	src/report/json_out.h \
	src/report/markup.c \
	src/report/markup.h \
	src/report/methods.c \
	src/report/regions.c \
	src/report/report.c \
	src/report/report.h \
	src/report/reports.c \
	src/report/stack_rows.c \
	src/report/stack_rows.h \
	src/report/summary.c \
	src/report/summary.h \
	src/report/summary_hot.c \
	src/report/summary_sections.h \
	src/report/summary_stalls.c \
	src/report/table.c \
	src/report/table.h \
	src/report/table_cell.c \
	src/report/table_csv.c \
	src/report/table_json.c \
	src/report/table_markdown.c \
	src/report/table_output.h \
	src/report/table_text.c \
	src/report/tags.c \
	src/report/top.c \
	src/report/tree.c \
	src/report/tree_walk.c \
	src/report/tree_walk.h \
	src/report/wprp.c \
	src/report/wprp.h \
	src/symbols/cabinet.c \
	src/symbols/cabinet.h \
	src/symbols/code_map.c \
	src/symbols/code_map.h \
	src/symbols/demangle.c \
	src/symbols/demangle.h \
	src/symbols/demangle_type.c \
	src/symbols/demangler.c \
	src/symbols/demangler.h \
	src/symbols/exports.c \
	src/symbols/exports.h \
	src/symbols/functions.c \
	src/symbols/functions.h \
	src/symbols/http.c \
	src/symbols/http.h \
	src/symbols/msf.c \
	src/symbols/msf.h \
	src/symbols/pdb.c \
	src/symbols/pdb.h \
	src/symbols/search.c \
	src/symbols/search.h \
	src/symbols/section.h \
	src/symbols/server.c \
	src/symbols/server.h \
	src/symbols/store.c \
	src/symbols/store.h \
	src/symbols/symbol_path.c \
	src/symbols/symbol_path.h \
	src/symbols/symbols.c \
	src/symbols/symbols.h

cli_files = \
	src/cli/cli.h \
	src/cli/completions.c \
	src/cli/completions.h \
	src/cli/help.c \
	src/cli/help.h \
	src/cli/invocation.c \
	src/cli/messages.c \
	src/cli/messages.h \
	src/cli/printed_views.c \
	src/cli/printed_views.h \
	src/cli/record.c \
	src/cli/record.h \
	src/cli/record_child.c \
	src/cli/record_child.h \
	src/cli/record_providers.c \
	src/cli/record_providers.h \
	src/cli/run.c \
	src/cli/unused_options.c \
	src/cli/unused_options.h \
	src/cli/watcher.c \
	src/cli/watcher.h

tui_files = \
	tui/app.c \
	tui/app.h \
	tui/commands/complete.c \
	tui/commands/complete.h \
	tui/commands/edits.c \
	tui/commands/edits.h \
	tui/commands/filter.c \
	tui/commands/filter.h \
	tui/commands/look_up.c \
	tui/commands/look_up.h \
	tui/commands/share.c \
	tui/commands/share.h \
	tui/commands/write.c \
	tui/commands/write.h \
	tui/cursor.c \
	tui/cursor.h \
	tui/dispatch.c \
	tui/dispatch.h \
	tui/header.c \
	tui/header.h \
	tui/keys.c \
	tui/keys.h \
	tui/layout.c \
	tui/layout.h \
	tui/pane.c \
	tui/pane.h \
	tui/panes/details.c \
	tui/panes/details.h \
	tui/panes/event.c \
	tui/panes/event.h \
	tui/panes/help.c \
	tui/panes/help.h \
	tui/panes/pickers.c \
	tui/panes/pickers.h \
	tui/panes/throw.c \
	tui/panes/throw.h \
	tui/panes/warnings.c \
	tui/panes/warnings.h \
	tui/places.c \
	tui/places.h \
	tui/prompt.c \
	tui/prompt.h \
	tui/scene.c \
	tui/scene.h \
	tui/schedule.c \
	tui/schedule.h \
	tui/search.c \
	tui/search.h \
	tui/terminal/line.c \
	tui/terminal/line.h \
	tui/terminal/look.c \
	tui/terminal/look.h \
	tui/terminal/signals.c \
	tui/terminal/signals.h \
	tui/terminal/terminal.c \
	tui/terminal/terminal.h \
	tui/timeline.c \
	tui/timeline.h \
	tui/times.c \
	tui/times.h \
	tui/tui.c \
	tui/tui.h \
	tui/typeahead.c \
	tui/typeahead.h \
	tui/views/callers.c \
	tui/views/event_window.c \
	tui/views/event_window.h \
	tui/views/events.c \
	tui/views/exceptions.c \
	tui/views/flame.c \
	tui/views/hottest.c \
	tui/views/hottest.h \
	tui/views/info.c \
	tui/views/regions.c \
	tui/views/rows.c \
	tui/views/rows.h \
	tui/views/slide.c \
	tui/views/slide.h \
	tui/views/top.c \
	tui/views/tree.c \
	tui/views/view.h \
	tui/views/views.c \
	tui/widgets/editor.c \
	tui/widgets/editor.h \
	tui/widgets/foldout.c \
	tui/widgets/foldout.h \
	tui/widgets/list.c \
	tui/widgets/list.h \
	tui/widgets/page.c \
	tui/widgets/page.h \
	tui/widgets/strip.c \
	tui/widgets/strip.h \
	tui/worker.c \
	tui/worker.h

builtin_files = \
	data/builtin/presets.ini \
	data/builtin/runtime.regions.xml \
	data/builtin/runtime.stacktags \
	data/builtin/sources.ini \
	data/builtin/tidy.ini

manual_files = \
	man/stackdive-calls.7 \
	man/stackdive-filters.7 \
	man/stackdive-formats.7 \
	man/stackdive-recipes.7 \
	man/stackdive-record.7 \
	man/stackdive-sources.7 \
	man/stackdive-symbols.7 \
	man/stackdive-viewer.7 \
	man/stackdive-wpa.7 \
	man/stackdive.1

support_files = \
	tests/support/call_builder.c \
	tests/support/call_builder.h \
	tests/support/etl_builder.c \
	tests/support/etl_builder.h \
	tests/support/event_log.c \
	tests/support/event_log.h \
	tests/support/http_server.c \
	tests/support/http_server.h \
	tests/support/nettrace_builder.c \
	tests/support/nettrace_builder.h \
	tests/support/out_of_memory.c \
	tests/support/pack.c \
	tests/support/pack.h \
	tests/support/payload.c \
	tests/support/payload.h \
	tests/support/pdb_builder.c \
	tests/support/pdb_builder.h \
	tests/support/reading.c \
	tests/support/reading.h \
	tests/support/runner.c \
	tests/support/runner.h \
	tests/support/sample_traces.c \
	tests/support/sample_traces.h \
	tests/support/samples.c \
	tests/support/samples.h \
	tests/support/screen.c \
	tests/support/screen.h \
	tests/support/shop_trace.c \
	tests/support/shop_trace.h \
	tests/support/source_text.c \
	tests/support/source_text.h \
	tests/support/stack_query.c \
	tests/support/stack_query.h \
	tests/support/support.c \
	tests/support/support.h \
	tests/support/support_json.c \
	tests/support/support_run.c \
	tests/support/symbol_files.c \
	tests/support/symbol_files.h \
	tests/support/wpa_samples.c \
	tests/support/wpa_samples.h \
	tests/support/xpress_compress.c

unit_files = \
	tests/unit/analysis/activities.c \
	tests/unit/analysis/catching.c \
	tests/unit/analysis/event_sources.c \
	tests/unit/analysis/joining.c \
	tests/unit/analysis/profiler.c \
	tests/unit/analysis/regions.c \
	tests/unit/analysis/thread_time.c \
	tests/unit/analysis/wpa_files.c \
	tests/unit/base/containers.c \
	tests/unit/base/decimal.c \
	tests/unit/base/text.c \
	tests/unit/base/threads.c \
	tests/unit/events/payloads.c \
	tests/unit/formats/damaged_files.c \
	tests/unit/formats/debugtools.c \
	tests/unit/formats/etl.c \
	tests/unit/formats/follow.c \
	tests/unit/formats/nettrace.c \
	tests/unit/formats/stacks/chrome_trace.c \
	tests/unit/formats/stacks/cpuprofile.c \
	tests/unit/formats/stacks/folded.c \
	tests/unit/formats/stacks/perf_script.c \
	tests/unit/formats/stacks/perfview.c \
	tests/unit/formats/stacks/pprof.c \
	tests/unit/formats/stacks/recognition.c \
	tests/unit/formats/stacks/speedscope.c \
	tests/unit/formats/stacks/stoppable_sort.c \
	tests/unit/formats/stacks/writers.c \
	tests/unit/formats/xpress.c \
	tests/unit/io/input.c \
	tests/unit/io/json.c \
	tests/unit/io/xml.c \
	tests/unit/main.c \
	tests/unit/model/frames.c \
	tests/unit/model/names.c \
	tests/unit/model/value.c \
	tests/unit/options/options.c \
	tests/unit/options/profile.c \
	tests/unit/pattern/patterns.c \
	tests/unit/query/arithmetic.c \
	tests/unit/query/call_query.c \
	tests/unit/query/event_list.c \
	tests/unit/query/naming.c \
	tests/unit/query/sampled.c \
	tests/unit/query/tidy.c \
	tests/unit/query/unique.c \
	tests/unit/report/cancelling.c \
	tests/unit/report/table.c \
	tests/unit/symbols/code_map.c \
	tests/unit/symbols/demangle.c \
	tests/unit/symbols/exports.c \
	tests/unit/symbols/pdb.c \
	tests/unit/symbols/search.c \
	tests/unit/symbols/server.c \
	tests/unit/symbols/symbol_path.c

cli_test_files = \
	tests/cli/calls.c \
	tests/cli/config.c \
	tests/cli/diff.c \
	tests/cli/events.c \
	tests/cli/exceptions.c \
	tests/cli/formats.c \
	tests/cli/limits.c \
	tests/cli/main.c \
	tests/cli/manual.c \
	tests/cli/presets.c \
	tests/cli/program.c \
	tests/cli/progress.c \
	tests/cli/record.c \
	tests/cli/regions.c \
	tests/cli/sources.c \
	tests/cli/summary.c \
	tests/cli/symbols.c \
	tests/cli/tables.c \
	tests/cli/tags.c \
	tests/cli/wprp.c

screen_files = \
	tests/screen/filter_test.c \
	tests/screen/main.c \
	tests/screen/share_test.c \
	tests/screen/terminal_test.c \
	tests/screen/traces.c \
	tests/screen/traces.h \
	tests/screen/tree_test.c \
	tests/screen/views_test.c

corpus_files = \
	tests/corpus/debugtools.c \
	tests/corpus/event_counts.c \
	tests/corpus/first_answer.c \
	tests/corpus/main.c \
	tests/corpus/perfview_filters.c \
	tests/corpus/saved_stacks.c \
	tests/corpus/sources.c \
	tests/corpus/summaries.c \
	tests/corpus/symbols.c \
	tests/corpus/wpa.c

other_files = \
	README \
	README.md \
	build-aux/check-layers \
	build-aux/count-tests \
	build-aux/make-deb \
	build-aux/screenshot \
	data/README.md \
	data/completions/_stackdive \
	data/completions/stackdive \
	data/completions/stackdive.fish \
	data/demo-calls.xml \
	data/demo.nettrace \
	data/demo/Bookshop.cs \
	data/demo/Bookshop.csproj \
	data/demo/record \
	docs/screen.svg \
	src/README.md \
	tests/.clang-tidy \
	tests/bench/README.md \
	tests/bench/make_calls.c \
	tests/bench/make_etl.c \
	tests/bench/make_folded.c \
	tests/bench/make_hard.c \
	tests/bench/run \
	tests/bench/sax_floor.c \
	tests/bench/time_keys.c \
	tests/bench/traceevent/Peer.cs \
	tests/bench/traceevent/Peer.csproj \
	tests/bench/workload/Workload.cs \
	tests/bench/workload/Workload.csproj \
	tests/fuzz/demangle.c \
	tests/fuzz/document.c \
	tests/fuzz/event_metadata.c \
	tests/fuzz/make_seeds.c \
	tests/fuzz/options.c \
	tests/fuzz/pattern.c \
	tests/fuzz/pdb.c \
	tests/fuzz/perf_lines.c \
	tests/fuzz/pprof.c \
	tests/fuzz/run \
	tests/fuzz/value.c \
	tests/fuzz/wpa_files.c \
	tests/fuzz/xpress.c
