/* Rewrites that do the same work in other statements. */
#include "triage/reading.h"

#include "sys/text.h"

#define WORDS_ASSIGNING "= += -= *= /= %= &= |= ^= <<="
/* After any of these, what follows may be evaluated later, or never. */
#define WORDS_SEQUENCING "&& || ? << ++ -- sizeof alignof noexcept { <<< & " WORDS_TYPEOF

void propose_split_declaration(const Site *site)
{
    Declarator variable;

    if (!read_initialised_local(site, site->node, &variable) || !is_scalar(site, &variable) ||
        span_has_word(site, variable.type, "auto"))
        return;

    Span constness =
        is_pointer(site, &variable) ? (Span){variable.span.start, variable.name} : variable.type;
    const char *name = site->tokens[variable.name].text;
    g_autofree char *split = g_strdup_printf("%s; %s", name, name);
    if (!span_has_word(site, constness, "const"))
        rewrite_replace(site_propose(site, variable.name, "declare %s first, then assign it", name),
                        (Span){variable.name, variable.name + 1}, split);
}

/* A reference could not be kept in a temporary without a change of meaning. */
static bool returns_a_value(const Site *site, const Token *callee)
{
    g_autoptr(GArray) functions = site_find_functions(site, callee->name);

    for (guint i = 0; i < functions->len; i++) {
        const Site *function = &g_array_index(functions, Site, i);
        const Node *node = function->node;

        if (span_has_word(function, (Span){node->head.start, node->name},
                          "& && auto decltype void"))
            return false;
    }
    /* Of the functions that we cannot see, CUDA's intrinsics and those of math.h are known. */
    return functions->len > 0 ||
           text_matches(callee->text, "^(__(?!builtin)\\w+|make_\\w+\\d|f(abs|max|min|ma)f?|"
                                      "(r?sqrt|exp2?|log2?|sin|cos|tanh?|pow|floor|ceil)f?)$");
}

/* The first call in `span` to end, where nothing before it decides whether or when it runs. */
static Span first_call(const Site *site, Span span)
{
    for (guint i = span.start; i < span.end; i++) {
        const Token *token = &site->tokens[i];
        guint open = site->syntax->partners[i];

        if (token_in(token, WORDS_SEQUENCING " " WORDS_ASSIGNING) || site_macro_body(site, token) ||
            (token->name && !strpbrk(token->text, G_CSET_a_2_z) && token_is(token + 1, "(")))
            break;
        if (!token_is(token, ")") || open == SYNTAX_NONE || open <= span.start ||
            (!site->tokens[open - 1].name && !token_in(&site->tokens[open - 1], "> ) ]")))
            continue;

        const Token *callee = &site->tokens[open - 1];
        guint start = open - 1;
        while (start >= span.start + 2 && token_is(&site->tokens[start - 1], "::"))
            start -= 2;
        if (callee->name && site->tokens[start].name &&
            !token_in(&site->tokens[start - 1], ". ->") && returns_a_value(site, callee))
            return (Span){start, i + 1};
        break;
    }
    return (Span){0, 0};
}

/* The part of the statement that is evaluated first. */
static Span evaluated_part(const Site *site)
{
    const Node *node = site->node;
    guint assignment = syntax_find(site->syntax, node->head, WORDS_ASSIGNING);
    Declarator variable;

    if (read_initialised_local(site, node, &variable))
        return (Span){variable.value.start + 1, variable.value.end};
    if (node->kind == NODE_JUMP)
        return node->value;
    if (node->kind != NODE_EXPRESSION || syntax_find(site->syntax, node->head, ",") != SYNTAX_NONE)
        return (Span){0, 0};
    if (assignment == SYNTAX_NONE)
        return node->head;
    return span_has_word(site, (Span){node->head.start, assignment}, "( " WORDS_SEQUENCING)
               ? (Span){0, 0}
               : (Span){assignment + 1, node->head.end};
}

/* A jump may not pass a new variable. */
static bool is_among_labels(const Node *node)
{
    for (const Node *other = node->parent->child; other; other = other->next)
        if (other->kind == NODE_LABEL)
            return true;
    return false;
}

void propose_temporary(const Site *site)
{
    if (!may_have_neighbours(site, site->node) || is_among_labels(site->node))
        return;

    Span part = evaluated_part(site), call = first_call(site, part);
    if (span_is_empty(call) || span_length(call) == span_length(part))
        return;

    const Token *callee = &site->tokens[site->syntax->partners[call.end - 1] - 1];
    g_autofree char *stem = text_replace(callee->text, "^_+", "");
    g_autofree char *name = g_strdup_printf("%s_result%u", stem, callee->line);
    g_autofree char *text = site_text(site, call);
    g_autofree char *statement = g_strdup_printf("auto %s = %s;", name, text);
    if (strstr(site->file->text, name))
        return;

    Rewrite *rewrite =
        site_propose(site, call.start, "keep the result of %s() in a temporary", callee->text);
    rewrite_add_statement_before(rewrite, site->node, statement);
    rewrite_replace(rewrite, call, name);
}

static bool read_pure_scalar(const Site *site, const Node *node, Declarator *variable)
{
    return node && read_initialised_local(site, node, variable) && is_scalar(site, variable) &&
           is_pure(site, (Span){variable->value.start + 1, variable->value.end});
}

/* Two declarations that only read are independent, unless one names the other or what they read is
 * volatile. */
void propose_swap(const Site *site)
{
    const Node *first = site->node, *second = first->next;
    Declarator one, other;

    if (!read_pure_scalar(site, first, &one) || !read_pure_scalar(site, second, &other) ||
        span_has_name(site, second->span, site->tokens[one.name].name) ||
        span_has_name(site, first->span, site->tokens[other.name].name) ||
        text_matches(site->file->text, "(?<!asm )\\bvolatile\\b|\\batomic\\s*<"))
        return;

    g_autofree char *first_text = site_text(site, first->span);
    g_autofree char *second_text = site_text(site, second->span);
    Rewrite *rewrite = site_propose(site, first->span.start, "swap the declarations of %s and %s",
                                    site->tokens[one.name].text, site->tokens[other.name].text);
    rewrite_replace(rewrite, first->span, second_text);
    rewrite_replace(rewrite, second->span, first_text);
}

/* The optimiser drops any statement without an effect, save an empty asm. */
void propose_no_op(const Site *site)
{
    const char *statement =
        is_device_code(site, site->node, true) ? "asm volatile(\"\");" : "(void)0;";

    if (may_have_neighbours(site, site->node))
        rewrite_add_statement_before(
            site_propose(site, site->node->span.start, "insert %s which does nothing", statement),
            site->node, statement);
}
