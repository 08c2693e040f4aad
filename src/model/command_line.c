#include "model/command_line.h"

#include "base/text.h"

#include <ctype.h>

#define DOTNET "dotnet"

enum { EXTENSION_SIZE = sizeof ".exe" - 1, MOST_WORDS_IN_A_PATH = 32 };

static const char *end_of(struct bytes text)
{
    return (const char *)text.data + text.size;
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

static bool equal_any_case(struct bytes a, struct bytes b)
{
    return a.size == b.size &&
           compare_any_case_n((const char *)a.data, (const char *)b.data, a.size) == 0;
}

static bool has_extension(struct bytes path, const char *extension)
{
    return path.size > EXTENSION_SIZE &&
           compare_any_case_n(end_of(path) - EXTENSION_SIZE, extension, EXTENSION_SIZE) == 0;
}

static bool is_assembly(struct bytes path)
{
    return has_extension(path, ".dll") || has_extension(path, ".exe");
}

static struct bytes file_name_of(struct bytes path)
{
    size_t start = path.size;

    while (start > 0 && path.data[start - 1] != '/' && path.data[start - 1] != '\\')
        start--;
    return bytes_of(path.data + start, path.size - start);
}

static struct bytes without_exe(struct bytes name)
{
    return bytes_of(name.data, name.size - (has_extension(name, ".exe") ? EXTENSION_SIZE : 0));
}

static bool is_absolute(const char *path)
{
    return path[0] == '/' || path[0] == '\\' || path[0] == '%' ||
           (isalpha((unsigned char)path[0]) && path[1] == ':');
}

/* Returns the first word, which quotes may hold together, and what follows it. */
static struct command_line first_word(const char *text)
{
    text = skip_blanks(text);
    bool is_quoted = *text == '"';
    struct bytes word =
        bytes_of(text + is_quoted, strcspn(text + is_quoted, is_quoted ? "\"" : " \t"));

    return (struct command_line){ word, skip_blanks(end_of(word) + (*end_of(word) == '"')) };
}

/* An option, a setting, a URL or another absolute path is no part of the path before it. */
static bool may_continue_path(const char *word, size_t size)
{
    bool is_dash = size == 1 && word[0] == '-';

    return size > 0 && (is_dash || !strchr("-/\\.", word[0])) && strcspn(word, " \t\":=") == size;
}

typedef bool path_test(struct bytes path, const char *wanted);

/*
 * An absolute path with spaces may lack quotes. It is taken to be the fewest words that pass
 * `test`, and the first word alone if none do.
 */
static struct command_line first_path(const char *text, path_test *test, const char *wanted)
{
    text = skip_blanks(text);
    struct command_line first = first_word(text), longer = first;

    for (unsigned words = 1; !test(longer.program, wanted); words++) {
        const char *word = longer.arguments;
        size_t size = strcspn(word, " \t");

        if (!is_absolute(text) || words == MOST_WORDS_IN_A_PATH || !may_continue_path(word, size))
            return first;
        longer = (struct command_line){ bytes_of(text, (size_t)(word - text) + size),
                                        skip_blanks(word + size) };
    }
    return longer;
}

static bool names_image(struct bytes path, const char *image)
{
    return equal_any_case(without_exe(file_name_of(path)), without_exe(bytes_of_text(image)));
}

/* Outside Windows, the runtime follows an application's launcher with its assembly's path. */
static bool is_repeated(struct bytes path)
{
    const char *next = skip_blanks(end_of(path));

    return strncmp(next, (const char *)path.data, path.size) == 0;
}

static bool looks_like_program(struct bytes path, const char *unused)
{
    struct bytes name = file_name_of(path);

    (void)unused;
    return bytes_are(name, DOTNET) || (path.size > 0 && path.data[0] == '/' && is_repeated(path)) ||
           (has_extension(name, ".exe") && !bytes_contain(name, " "));
}

static bool looks_like_assembly(struct bytes path, const char *unused)
{
    (void)unused;
    return is_assembly(path);
}

struct command_line command_line_split(const char *line, const char *image)
{
    struct command_line split = first_path(line, *image ? names_image : looks_like_program, image);

    /* Windows lets a parent leave the program out of the line. */
    if (*image && !names_image(split.program, image))
        return (struct command_line){ bytes_of_text(image), line };
    return split;
}

/* The assembly follows any "exec" and the host's options, which take a value each. */
static struct bytes entry_assembly(const char *arguments)
{
    if (bytes_are(first_word(arguments).program, "exec"))
        arguments = first_word(arguments).arguments;
    while (text_starts_with(skip_blanks(arguments), "--")) {
        arguments = first_word(arguments).arguments;
        if (!is_assembly(first_word(arguments).program))
            arguments = first_word(arguments).arguments;
    }

    struct bytes path = first_path(arguments, looks_like_assembly, NULL).program;
    return is_assembly(path) ? file_name_of(path) : bytes_of_text("");
}

void process_name_add(struct buffer *out, struct bytes program, const char *arguments)
{
    struct bytes assembly =
        bytes_are(program, DOTNET) ? entry_assembly(arguments) : bytes_of_text("");

    buffer_add(out, program.data, program.size);
    if (assembly.size > 0) {
        buffer_add_char(out, ' ');
        buffer_add(out, assembly.data, assembly.size);
    }
}

const char *process_name_assembly(const char *name)
{
    return text_starts_with(name, DOTNET " ") && is_assembly(bytes_of_text(name))
               ? name + strlen(DOTNET " ")
               : NULL;
}

const char *process_name_program(const char *name)
{
    return process_name_assembly(name) ? DOTNET : name;
}

bool is_command_line_field(const char *name)
{
    static const char *const endings[] = { "CommandLine", "Command_Line", "CmdLine",
                                           "Args",        "Arguments",    "Argv" };

    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with_any_case(name, endings[i]))
            return true;
    return false;
}
