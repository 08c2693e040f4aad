#include "tui/terminal/look.h"

#include "os/process.h"
#include "tui/terminal/terminal.h"

static const struct glyphs unicode_glyphs = {
    .open = "▾",
    .open_upward = "▴",
    .closed = "▸",
    .lone_leaf = "·",
    .tee = "├",
    .corner = "└",
    .upright = "│",
    .level = "─",
    .more = "…",
    .times = "×",
    .arrow = "→",
    .then = "›",
    .off_left = "«",
    .off_right = "»",
    .speck = "·",
    .edge = "▏",
    .shade = "░",
    .heights = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
    .widths = { "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" },
};

static const struct glyphs ascii_glyphs = {
    .open = "v",
    .open_upward = "^",
    .closed = ">",
    .lone_leaf = ".",
    .tee = "+",
    .corner = "`",
    .upright = "|",
    .level = "-",
    .more = "~",
    .times = "x",
    .arrow = ">",
    .then = ">",
    .off_left = "<",
    .off_right = ">",
    .speck = ".",
    .edge = "|",
    .shade = "'",
    .are_ascii = true,
    .heights = { "_", ".", ":", "-", "=", "+", "*", "#" },
    .widths = { ".", ".", ":", ":", ":", "#", "#", "#" },
};

/* A colour among 256 and among 8, where -1 is none; and what stands in for it in monochrome. */
struct paint {
    short rich, basic;
    attr_t always, colorless;
};

/*
 * Text takes middle tones, which show on white and on black alike; of the eight colours only red
 * and magenta do. Neither modules nor changes set red against green, which many cannot tell apart.
 */
static const struct paint paints[STYLE_COUNT] = {
    [STYLE_PLAIN] = { -1, -1, A_NORMAL, A_NORMAL },
    [STYLE_FAINT] = { 244, -1, A_NORMAL, A_NORMAL },
    [STYLE_STRONG] = { -1, -1, A_BOLD, A_NORMAL },
    [STYLE_ACCENT] = { 32, COLOR_MAGENTA, A_NORMAL, A_NORMAL },
    [STYLE_HEADING] = { 32, COLOR_MAGENTA, A_BOLD, A_NORMAL },
    [STYLE_SELECTED] = { -1, -1, A_REVERSE, A_NORMAL },
    [STYLE_MATCH] = { 163, COLOR_MAGENTA, A_BOLD | A_UNDERLINE, A_NORMAL },
    [STYLE_HOT] = { 166, COLOR_RED, A_NORMAL, A_BOLD },
    [STYLE_BAD] = { 160, COLOR_RED, A_BOLD, A_NORMAL },
    [STYLE_GOOD] = { 30, -1, A_NORMAL, A_NORMAL },
    [STYLE_BOX_NEUTRAL] = { 250, COLOR_WHITE, A_NORMAL, A_NORMAL },
    [STYLE_BOX_MATCH] = { 207, COLOR_MAGENTA, A_NORMAL, A_BOLD | A_UNDERLINE },
    [STYLE_BOX_GREW] = { 224, COLOR_YELLOW, A_NORMAL, A_NORMAL },
    { 217, COLOR_RED, A_NORMAL, A_BOLD },
    { 203, COLOR_RED, A_NORMAL, A_BOLD },
    [STYLE_BOX_SHRANK] = { 195, COLOR_CYAN, A_NORMAL, A_NORMAL },
    { 153, COLOR_CYAN, A_NORMAL, A_NORMAL },
    { 75, COLOR_CYAN, A_NORMAL, A_NORMAL },
    [STYLE_BOX_MODULE] = { 215, COLOR_YELLOW, A_NORMAL, A_NORMAL },
    { 150, COLOR_BLUE, A_NORMAL, A_NORMAL },
    { 117, COLOR_CYAN, A_NORMAL, A_NORMAL },
    { 222, COLOR_YELLOW, A_NORMAL, A_NORMAL },
    { 115, COLOR_BLUE, A_NORMAL, A_NORMAL },
    { 147, COLOR_CYAN, A_NORMAL, A_NORMAL },
    { 183, COLOR_YELLOW, A_NORMAL, A_NORMAL },
    { 186, COLOR_BLUE, A_NORMAL, A_NORMAL },
    { 152, COLOR_CYAN, A_NORMAL, A_NORMAL },
    { 180, COLOR_YELLOW, A_NORMAL, A_NORMAL },
    { 111, COLOR_BLUE, A_NORMAL, A_NORMAL },
    { 223, COLOR_CYAN, A_NORMAL, A_NORMAL },
};

static bool start_colors(enum color_use use)
{
    const char *refusal = getenv("NO_COLOR");
    if (use == COLOR_NEVER || (use == COLOR_AUTO && refusal && *refusal))
        return false;
    return has_colors() && start_color() == OK && use_default_colors() == OK &&
           COLOR_PAIRS >= STYLE_COUNT;
}

static attr_t make_style(short style, bool has_color)
{
    const struct paint *paint = &paints[style];
    /* A terminal with more takes a number from 8 on for red, green and blue. */
    bool is_rich = COLORS == 256;
    short color = is_rich ? paint->rich : paint->basic;
    if (!has_color || color < 0)
        return paint->always | paint->colorless;
    bool is_dark = color == COLOR_RED || color == COLOR_BLUE || color == COLOR_MAGENTA;
    if (style >= STYLE_BOX_NEUTRAL)
        init_pair(style, is_rich ? 16 : is_dark ? COLOR_WHITE : COLOR_BLACK, color);
    else
        init_pair(style, color, -1);
    return paint->always | (attr_t)COLOR_PAIR(style);
}

struct look look_for(const struct options *options)
{
    struct look look = {
        .ascii = options->display.ascii || !locale_is_utf8(),
        .has_color = start_colors(options->display.color),
    };
    look.glyphs = look.ascii || terminal_is_plain() ? &ascii_glyphs : &unicode_glyphs;
    for (int style = 0; style < STYLE_COUNT; style++)
        look.styles[style] = make_style((short)style, look.has_color);
    return look;
}
