#include "reducer/ptx/statements.h"

static const char linkages[] = ".visible .extern .weak .common";
static const char spaces[] = ".reg .param .local .shared .global .const .tex .sreg";
static const char data_sizes[] = ".b8 .b16 .b32 .b64";

static int depth_change(const Token *token)
{
    if (token->kind != TOKEN_PUNCTUATOR)
        return 0;
    return strchr("([{", token->text[0]) ? 1 : strchr(")]}", token->text[0]) ? -1 : 0;
}

static bool is_label(const Token *token)
{
    return token->kind == TOKEN_NAME && token_is(token + 1, ":");
}

/* After the semicolon, or before the brace that closes the scope. */
static const Token *end_at_semicolon(const Token *at)
{
    for (int braces = 0; at->kind != TOKEN_END; at++) {
        if (token_is(at, ";"))
            return at + 1;
        braces += token_is(at, "{") - token_is(at, "}");
        if (braces < 0)
            break;
    }
    return at;
}

/* These directives have no terminator, and line ends do not survive edits. */
static const Token *end_of_arguments(const Token *at)
{
    for (at++; at->kind != TOKEN_END; at++) {
        bool continues =
            at->kind == TOKEN_NAME
                ? token_in(at - 1, ", .target function_name")
                : at->kind == TOKEN_NUMBER || at->kind == TOKEN_STRING || token_in(at, ", + -");

        if (!continues && !(at->kind == TOKEN_KEYWORD && token_is(at - 1, "function_name")))
            break;
    }
    return at;
}

static const Token *end_of_data(const Token *at)
{
    do
        at++;
    while (at->kind != TOKEN_END && !token_is(at, "}") && !is_label(at) &&
           !(at->kind == TOKEN_KEYWORD && token_in(at, data_sizes)));
    return at;
}

static const Token *end_of_head(const Token *at)
{
    for (; at->kind != TOKEN_END && !token_in(at, "{ }"); at++)
        if (token_is(at, ";") && at[-1].kind != TOKEN_STRING) /* not that of a .pragma */
            return at + 1;
    return at;
}

static const Token *end_of_line(const Token *at)
{
    do
        at++;
    while (at->kind != TOKEN_END && !(at->flags & TOKEN_STARTS_LINE));
    return at;
}

static const Token *scan_directive(const Token *at, PtxKind *kind, const Token **head)
{
    const Token *word = at;

    if (token_in(at, ".loc .file .version .target .address_size")) {
        *kind = token_is(at, ".loc") ? PTX_LOC : token_is(at, ".file") ? PTX_FILE : PTX_HEADER;
        return end_of_arguments(at);
    }
    if (token_is(at, ".section") && at[1].kind != TOKEN_END) {
        *kind = PTX_SECTION;
        return at + 2;
    }
    while (token_in(word, linkages))
        word++;
    if (token_in(word, ".entry .func")) {
        *kind = PTX_FUNCTION;
        *head = word;
        return end_of_head(word);
    }
    *kind = token_in(word, spaces) ? PTX_VARIABLE : PTX_OTHER;
    return end_at_semicolon(at);
}

static const Token *scan(const Token *at, bool in_section, PtxKind *kind, const Token **head)
{
    const Token *opcode = at;

    if (token_in(at, "{ }")) {
        *kind = token_is(at, "{") ? PTX_OPEN : PTX_CLOSE;
        return at + 1;
    }
    if (is_label(at)) {
        bool is_table = token_in(at + 2, ".callprototype .calltargets .branchtargets");

        *kind = is_table ? PTX_TABLE : PTX_LABEL;
        return is_table ? end_at_semicolon(at) : at + 2;
    }
    if (in_section) {
        *kind = PTX_DATA;
        return end_of_data(at);
    }
    if (at->kind == TOKEN_KEYWORD)
        return scan_directive(at, kind, head);
    if (token_is(at, "@") && at[1 + token_is(at + 1, "!")].kind == TOKEN_NAME)
        opcode += 2 + token_is(at + 1, "!");
    *kind = opcode->kind == TOKEN_NAME ? PTX_INSTRUCTION : PTX_OTHER;
    if (*kind == PTX_INSTRUCTION)
        *head = opcode;
    return token_is(at, "#") ? end_of_line(at) : end_at_semicolon(at);
}

/* The function or section whose body the brace at `open` starts, if it does. */
static PtxStatement *head_of_body(GArray *statements, guint open)
{
    if (open == PTX_NONE || open == 0)
        return NULL;

    PtxStatement *head = &g_array_index(statements, PtxStatement, open - 1);
    return head->scope == PTX_NONE && (head->kind == PTX_FUNCTION || head->kind == PTX_SECTION)
               ? head
               : NULL;
}

GArray *ptx_statements(const Source *source)
{
    GArray *statements = g_array_new(FALSE, FALSE, sizeof(PtxStatement));
    guint scope = PTX_NONE, function = PTX_NONE;

    for (guint at = 0; at < source->count;) {
        guint index = statements->len;
        PtxStatement next = {.function = function, .scope = scope, .last = index};
        PtxStatement *owner = head_of_body(statements, scope);
        const Token *head = &source->tokens[at];
        const Token *end = scan(head, owner && owner->kind == PTX_SECTION, &next.kind, &head);

        next.span = (Span){at, end - source->tokens};
        next.head = head - source->tokens;
        if (next.kind == PTX_OPEN) {
            owner = head_of_body(statements, scope = index);
            if (owner && owner->kind == PTX_FUNCTION)
                next.function = function = index - 1;
        } else if (next.kind == PTX_CLOSE && scope != PTX_NONE) {
            g_array_index(statements, PtxStatement, scope).last = index;
            scope = g_array_index(statements, PtxStatement, scope).scope;
            if (owner) {
                owner->last = index;
                function = PTX_NONE;
            }
        } else if (next.kind == PTX_CLOSE || (next.kind == PTX_FUNCTION && scope != PTX_NONE)) {
            next.kind = PTX_OTHER;
        }
        g_array_append_val(statements, next);
        at = next.span.end;
    }
    return statements;
}

/* If a list in parentheses starts `rest`, takes it off and returns its inside. */
static Span take_list(const Source *source, Span *rest)
{
    Span list = {rest->start, rest->start};
    int depth = 0;

    if (span_is_empty(*rest) || !token_is(&source->tokens[rest->start], "("))
        return list;
    do
        depth += depth_change(&source->tokens[list.end++]);
    while (depth > 0 && list.end < rest->end);
    rest->start = list.end;
    return span_inside(list);
}

PtxSignature ptx_signature(const Source *source, const PtxStatement *function)
{
    Span rest = {function->head + 1, function->span.end};
    PtxSignature signature = {.name = PTX_NONE};

    if (!span_is_empty(rest) && token_is(&source->tokens[rest.start], ".attribute")) {
        rest.start++;
        take_list(source, &rest);
    }
    signature.results = take_list(source, &rest);
    if (!span_is_empty(rest) && source->tokens[rest.start].kind == TOKEN_NAME)
        signature.name = rest.start++;
    signature.parameters = take_list(source, &rest);
    signature.directives = rest;
    return signature;
}

Span ptx_text(const Source *source, const PtxStatement *statement)
{
    Span span = statement->span;

    span.end -= token_is(&source->tokens[span.end - 1], ";");
    return span;
}

Span ptx_modifiers(const Source *source, const PtxStatement *instruction)
{
    Span span = {instruction->head + 1, instruction->head + 1};

    while (span.end < instruction->span.end && source->tokens[span.end].kind == TOKEN_KEYWORD)
        span.end++;
    return span;
}

Span ptx_operands(const Source *source, const PtxStatement *instruction)
{
    return (Span){ptx_modifiers(source, instruction).end, ptx_text(source, instruction).end};
}

Span ptx_take_item(const Source *source, Span *list)
{
    Span item = {list->start, list->start};

    for (int depth = 0; item.end < list->end; item.end++) {
        if (depth <= 0 && token_is(&source->tokens[item.end], ","))
            break;
        depth += depth_change(&source->tokens[item.end]);
    }
    list->start = MIN(item.end + 1, list->end);
    return item;
}

Span ptx_item(const Source *source, Span list, guint which)
{
    for (; which > 0 && !span_is_empty(list); which--)
        ptx_take_item(source, &list);
    return ptx_take_item(source, &list);
}

guint ptx_find(const Source *source, Span span, const char *words)
{
    for (guint i = span.start; i < span.end; i++)
        if (token_in(&source->tokens[i], words))
            return i;
    return PTX_NONE;
}
