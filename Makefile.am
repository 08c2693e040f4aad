AM_CPPFLAGS = -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -D_FILE_OFFSET_BITS=64 \
	-I$(srcdir)/src -I$(srcdir) $(DEPS_CFLAGS) $(CURL_CFLAGS) $(CURSES_CPPFLAGS) $(CHECK_CFLAGS)
AM_CFLAGS = -std=c11 -pthread $(WARNING_CFLAGS) $(HARDENING_CFLAGS) $(SPEED_CFLAGS)
AM_LDFLAGS = $(HARDENING_LDFLAGS)
ARFLAGS = cr
LIBRARY_LIBS = libstackdive.a $(DEPS_LIBS) $(CURL_LIBS)

bin_PROGRAMS = stackdive
stackdive_SOURCES = src/main.c $(program_files)
stackdive_LDADD = $(LIBRARY_LIBS) $(CURSES_LIBS)

noinst_LIBRARIES = libstackdive.a
libstackdive_a_SOURCES = $(library_files)
nodist_libstackdive_a_SOURCES = builtin_files.c

if WINDOWS
# With _XOPEN_SOURCE, MinGW brings its own printf(), whose formats GCC knows by another name.
AM_CPPFLAGS += -D_WIN32_WINNT=0x0A00 -DWIN32_LEAN_AND_MEAN -D__printf__=__gnu_printf__
AM_LDFLAGS += -static -Wl,--stack,8388608
libstackdive_a_SOURCES += $(windows_library_files)
stackdive_SOURCES += $(windows_program_files)
stackdive_LDADD += manifest.o -lws2_32
else
libstackdive_a_SOURCES += $(posix_library_files)
stackdive_SOURCES += $(posix_program_files)
endif

# Windows looks for the manifest in the resource 1 of type 24.
manifest.o: src/os/windows/stackdive.manifest
	$(AM_V_GEN)echo '1 24 "$(srcdir)/src/os/windows/stackdive.manifest"' | $(WINDRES) -o $@

embedded_files = $(builtin_files) $(manual_files) LICENSE $(NOTICE_FILES)
builtin_files.c: $(embedded_files) build-aux/embed Makefile
	$(AM_V_GEN)(cd $(srcdir) && sh build-aux/embed $(embedded_files)) >$@.new && mv $@.new $@

# The version reaches these as a flag of the compiler, which make does not watch.
src/cli/help.$(OBJEXT) tests/cli/manual.$(OBJEXT): configure.ac

dist_man_MANS = $(manual_files)
bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
fishcompletiondir = $(datadir)/fish/vendor_completions.d
bashcompletion_DATA = data/completions/stackdive
zshcompletion_DATA = data/completions/_stackdive
fishcompletion_DATA = data/completions/stackdive.fish

EXTRA_DIST = bootstrap $(builtin_files) $(other_files)
CLEANFILES = builtin_files.c manifest.o

# Tests

if HAVE_CHECK
check_LIBRARIES = libsupport.a
libsupport_a_SOURCES = $(support_files)

# The longest come first, so that no core is left with one of them at the end.
check_PROGRAMS = test-screen test-unit test-cli test-corpus
test_unit_SOURCES = $(unit_files)
test_cli_SOURCES = $(cli_test_files)
test_screen_SOURCES = $(screen_files) $(program_files) $(posix_program_files)
test_screen_LDADD = $(LDADD) $(CURSES_LIBS)
test_corpus_SOURCES = $(corpus_files)
LDADD = libsupport.a $(LIBRARY_LIBS) $(CHECK_LIBS)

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

# Files. Each folder lists its own, and those of its subfolders.

library_files =
program_files =
posix_library_files =
posix_program_files =
windows_library_files =
windows_program_files =
builtin_files =
manual_files =
support_files =
unit_files =
cli_test_files =
screen_files =
corpus_files =
other_files = CONTRIBUTING.md LICENSE NEWS README README.md src/README.md tests/.clang-tidy

include build-aux/files.am
include data/files.am
include debian/files.am
include docs/files.am
include man/files.am
include src/analysis/files.am
include src/base/files.am
include src/cli/files.am
include src/decode/files.am
include src/document/files.am
include src/events/files.am
include src/findings/files.am
include src/formats/files.am
include src/io/files.am
include src/model/files.am
include src/options/files.am
include src/os/files.am
include src/pattern/files.am
include src/query/files.am
include src/record/files.am
include src/report/files.am
include src/symbols/files.am
include src/tables/files.am
include src/wpa/files.am
include tests/bench/files.am
include tests/cli/files.am
include tests/corpus/files.am
include tests/fuzz/files.am
include tests/screen/files.am
include tests/static/files.am
include tests/support/files.am
include tests/unit/files.am
include tests/windows/files.am
include tui/files.am
