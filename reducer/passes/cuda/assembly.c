/* Reduces an asm statement from within. Each edit writes the whole statement anew, with its strings
 * joined, and with the operands that the text still names renumbered. Only ptxas can tell whether a
 * changed instruction is valid, so for other failures instructions stay, go whole, or turn into a
 * comment. */
#include "reducer/passes/cuda/substitution.h"

#define OPERAND_LIMIT 512

typedef struct {
    const View *view;
    Span inside; /* of the parentheses */
    Span strings;
    GString *text;    /* as written between the quotes */
    GArray *operands; /* of Span: `"r"(x)` */
    guint outputs;    /* how many of those come first */
    Span clobbers;
} Asm;

static void read_sections(Asm *statement)
{
    const View *view = statement->view;
    guint section = 0;

    for (guint i = statement->strings.end; i < statement->inside.end;
         i = syntax_skip(view->syntax, i)) {
        Span operand = {i, syntax_skip(view->syntax, i + 1)};

        section += is(view, i, ":") + 2 * is(view, i, "::");
        if (view->tokens[i].kind != TOKEN_STRING)
            continue;
        if (section >= 3 && span_is_empty(statement->clobbers))
            statement->clobbers = (Span){i, statement->inside.end};
        if (section < 3)
            g_array_append_val(statement->operands, operand);
        statement->outputs += section == 1;
    }
}

/* The operand that `at` names, or SYNTAX_NONE. `*end` is where to read on. */
static guint operand_at(const Asm *statement, const char *at, const char **end)
{
    *end = at + 1 + (at[0] == '%' && at[1] == '%');
    if (at[0] != '%' || !g_ascii_isdigit(at[1]))
        return SYNTAX_NONE;

    guint64 number = g_ascii_strtoull(at + 1, (char **)end, 10);
    return number < statement->operands->len ? number : SYNTAX_NONE;
}

static void add_operands(GArray *tokens, const Asm *statement, const guint *numbers, guint from,
                         guint to)
{
    for (guint i = from, added = 0; i < to; i++) {
        if (numbers[i] != SYNTAX_NONE) {
            tokens_add_text(tokens, statement->view->source, added++ ? "," : "");
            tokens_add_span(tokens, statement->view->source, span_at(statement->operands, i));
        }
    }
}

static Edit *offer_text(const Asm *statement, const char *text, bool keeps_clobbers)
{
    const View *view = statement->view;
    guint count = statement->operands->len, numbers[OPERAND_LIMIT], kept = 0, kept_outputs = 0;
    g_autoptr(GString) string = g_string_new("\"");
    const char *end;

    memset(numbers, 0xff, sizeof numbers);
    for (const char *at = text; *at; at = end)
        if (operand_at(statement, at, &end) != SYNTAX_NONE)
            numbers[operand_at(statement, at, &end)] = 0;
    for (guint i = 0; i < count; i++) {
        numbers[i] = numbers[i] == SYNTAX_NONE ? SYNTAX_NONE : kept++;
        kept_outputs = i < statement->outputs ? kept : kept_outputs;
    }
    for (const char *at = text; *at; at = end) {
        guint operand = operand_at(statement, at, &end);

        if (operand != SYNTAX_NONE)
            g_string_append_printf(string, "%%%u", numbers[operand]);
        else
            g_string_append_len(string, at, end - at);
    }

    Edit *edit = edits_add(view->edits);
    GArray *tokens = edit_splice(edit, statement->inside);
    bool has_clobbers = keeps_clobbers && !span_is_empty(statement->clobbers);
    bool had_colon = statement->strings.end < statement->inside.end;
    bool has_inputs = kept > kept_outputs || has_clobbers;
    tokens_add_text(tokens, view->source, g_string_append_c(string, '"')->str);
    g_array_index(tokens, Token, 0).flags |=
        view->tokens[statement->strings.start].flags & TOKEN_SUSPECT;
    /* Without a colon, % would no longer be special. */
    tokens_add_text(tokens, view->source,
                    kept_outputs                     ? " :"
                    : has_inputs                     ? " ::"
                    : had_colon && strchr(text, '%') ? " :"
                                                     : "");
    add_operands(tokens, statement, numbers, 0, statement->outputs);
    tokens_add_text(tokens, view->source, kept_outputs && has_inputs ? " :" : "");
    add_operands(tokens, statement, numbers, statement->outputs, count);
    tokens_add_text(tokens, view->source, has_clobbers ? " :" : "");
    tokens_add_span(tokens, view->source, has_clobbers ? statement->clobbers : (Span){0});
    edit->moves_code = true;
    return edit;
}

static void offer_each_match(const Asm *statement, const char *pattern, const char *replacement,
                             double odds)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const char *text = statement->text->str;

    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start, end;

        g_match_info_fetch_pos(match, 0, &start, &end);

        g_autofree char *changed =
            g_strdup_printf("%.*s%s%s", start, text, replacement, text + end);
        offer_text(statement, changed, true)->odds = odds;
    }
}

static void offer_operand_as(const Asm *statement, guint operand, const char *replacement,
                             double odds)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *end;

    for (const char *at = statement->text->str; *at; at = end) {
        if (operand_at(statement, at, &end) == operand)
            g_string_append(text, replacement);
        else
            g_string_append_len(text, at, end - at);
    }
    offer_text(statement, text->str, true)->odds = odds;
}

static void offer_fewer_operands(const Asm *statement)
{
    const Token *tokens = statement->view->tokens;

    for (guint i = 0; i < statement->operands->len; i++) {
        Span operand = span_at(statement->operands, i);
        bool is_literal =
            span_length(operand) == 4 && tokens[operand.start + 2].kind == TOKEN_NUMBER;
        guint twin = 0;

        while (tokens[span_at(statement->operands, twin).start].text != tokens[operand.start].text)
            twin++;

        g_autofree char *other = g_strdup_printf("%%%u", twin);
        if (twin < i)
            offer_operand_as(statement, i, other, i < statement->outputs ? 0.3 : 1);
        if (i >= statement->outputs)
            offer_operand_as(statement, i, is_literal ? tokens[operand.start + 2].text : "0",
                             is_literal ? 1 : 0.3);
    }
}

/* The front end reads nothing but the mentions of operands, and does so in a comment too. */
static void offer_comments(const Asm *statement)
{
    g_autoptr(GString) comment = g_string_new("//");

    for (const char *at = statement->text->str, *end; *at; at = end) {
        operand_at(statement, at, &end);
        if (at[0] == '%' && g_ascii_isdigit(at[1]))
            g_string_append_printf(comment, " %.*s", (int)(end - at), at);
    }
    if (g_str_equal(comment->str, statement->text->str))
        offer_each_match(statement, " %\\d+", "", 1);
    else
        offer_text(statement, comment->str, true);
}

/* The first output simply gets an input. */
static void offer_bypasses(const Asm *statement, const Node *node)
{
    const View *view = statement->view;

    for (guint i = statement->outputs; statement->outputs == 1 && i < statement->operands->len;
         i++) {
        Span output = span_at(statement->operands, 0), input = span_at(statement->operands, i);
        GArray *tokens = edit_splice(edits_add(view->edits), node->head);

        tokens_add_span(tokens, view->source, (Span){output.start + 2, output.end - 1});
        tokens_add_text(tokens, view->source, " =");
        tokens_add_span(tokens, view->source, (Span){input.start + 2, input.end - 1});
    }
}

void propose_assembly(const View *view, const Node *node)
{
    if (node->kind != NODE_ASM)
        return;

    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) operands = g_array_new(FALSE, FALSE, sizeof(Span));
    Span inside = span_inside(node->parentheses);
    Asm statement = {view, inside, {inside.start, inside.start}, text, operands};
    for (const Token *token = &view->tokens[inside.start];
         token->kind == TOKEN_STRING && token->text[0] == '"'; token++) {
        g_string_append_len(text, token->text + 1, (gssize)strlen(token->text) - 2);
        statement.strings.end++;
    }
    if (span_is_empty(statement.strings) || !is_any(view, statement.strings.end, ": :: )"))
        return;
    read_sections(&statement);
    if (operands->len > OPERAND_LIMIT)
        return;
    offer_bypasses(&statement, node);
    offer_text(&statement, text->str, false)->odds = 4;
    offer_text(&statement, text->str, true)->odds = 8;
    offer_each_match(&statement, "(\\\\[nt])+", " ", 8);
    if (view->subject->ptx_is_read || !strpbrk(text->str, "{:"))
        offer_each_match(
            &statement,
            "(?<=^|;|\\{ |\\{\\\\n|^\\{)[^;{}]*(\\{[^;{}]*\\}[^;{}]*)*;(?=.*;)|(?<=;)[^;]+;", "",
            0.8);
    if (!view->subject->ptx_is_read) {
        offer_comments(&statement);
        return;
    }
    offer_fewer_operands(&statement);
    if (text->str[0] == '{' && strrchr(text->str, '}') && !strstr(text->str, ".reg")) {
        g_autofree char *within = g_strndup(text->str + 1, strrchr(text->str, '}') - text->str - 1);

        offer_text(&statement, g_strstrip(within), true)->odds = 4;
    }
    offer_each_match(&statement, "(?<=\\w)\\.L\\d::[\\w:]+|@!?\\w+ | ?\\+ ?\\d+", "", 1);
    offer_each_match(&statement, "\\{ *\\}", "", 2);
}
