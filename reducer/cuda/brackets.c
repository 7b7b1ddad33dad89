/* Pairs brackets in one pass. Whether `<` opens a template list depends on declarations, which we
 * may not have, so it is guessed from the tokens around it and from how people space them. */
#include "reducer/cuda/brackets.h"

#include "reducer/syntax.h"

typedef struct {
    guint index;
    bool has_logic; /* && || ? directly within it */
    bool has_type;  /* something that only a template list would hold */
} Opener;

typedef struct {
    const Token *tokens;
    guint *partners;
    GArray *open;          /* of Opener */
    GHashTable *templates; /* the names seen declared as templates so far */
} Matcher;

static Opener *opener_at(const Matcher *matcher, guint depth)
{
    guint count = matcher->open->len;

    return depth < count ? &g_array_index(matcher->open, Opener, count - 1 - depth) : NULL;
}

static bool opener_in(const Matcher *matcher, guint depth, const char *words)
{
    const Opener *opener = opener_at(matcher, depth);

    return opener && token_in(&matcher->tokens[opener->index], words);
}

static void push(Matcher *matcher, guint index)
{
    Opener opener = {index};

    g_array_append_val(matcher->open, opener);
}

static void pop(Matcher *matcher)
{
    g_array_set_size(matcher->open, matcher->open->len - 1);
}

static void close_at(Matcher *matcher, guint index)
{
    guint opener = opener_at(matcher, 0)->index;

    matcher->partners[opener] = index;
    matcher->partners[index] = opener;
    pop(matcher);
}

static bool stands_apart(const Token *token)
{
    return token[0].flags & token[1].flags & TOKEN_SPACED;
}

static bool follows_template(const Matcher *matcher, const Token *less)
{
    return g_hash_table_contains(matcher->templates, GUINT_TO_POINTER(less[-1].name));
}

/* As N is in `template <int N, enable_if_t<N<2, int> = 0>`. */
static bool follows_parameter(const Matcher *matcher, const Token *less)
{
    const Opener *header = opener_at(matcher, 1);

    if (!opener_in(matcher, 1, "<") || !token_is(&matcher->tokens[header->index] - 1, "template"))
        return false;
    for (const Token *token = &matcher->tokens[header->index]; token < less - 1; token++)
        if (token->name == less[-1].name && token_is(token + 1, ",") &&
            token[-1].kind <= TOKEN_KEYWORD && !token_in(token - 1, "class typename"))
            return true;
    return false;
}

static bool may_open_list(const Matcher *matcher, const Token *less)
{
    if (token_in(less - 1, "template static_cast reinterpret_cast const_cast dynamic_cast"))
        return true;
    if (less[-1].kind != TOKEN_NAME)
        return (token_is(less - 1, "]") && token_in(less + 1, "class typename")) ||
               (token_is(less - 1, ")") && token_is(less - 3, "operator"));
    if (follows_parameter(matcher, less))
        return false;
    if (follows_template(matcher, less))
        return true;
    /* As in enable_if<N < 3>. */
    return !(stands_apart(less) && opener_in(matcher, 0, "<") &&
             !stands_apart(&matcher->tokens[opener_at(matcher, 0)->index]));
}

static bool is_comparison(const Matcher *matcher, const Token *greater)
{
    const Opener *opener = opener_at(matcher, 0);
    const Token *less = &matcher->tokens[opener->index];
    bool is_shift = token_in(greater + 1, "> >=") && !(greater[1].flags & TOKEN_SPACED);

    if (less[-1].kind == TOKEN_KEYWORD)
        return false;
    if (greater[1].kind == TOKEN_NUMBER || (is_shift && !opener_in(matcher, 1, "< <<<")))
        return true;
    if (follows_template(matcher, less) &&
        !(opener_in(matcher, 1, "(") && !opener->has_type && greater[1].name))
        return false;
    if (stands_apart(less) && stands_apart(greater))
        return opener->has_logic || (!opener->has_type && greater - less > 3);
    return opener->has_logic && !opener->has_type && greater[1].kind == TOKEN_NAME;
}

/* Returns the index of the last token used. */
static guint see_greater(Matcher *matcher, guint index)
{
    const Token *token = &matcher->tokens[index];

    if (token_is(token + 1, ">") && token_is(token + 2, ">") && !token_is(token + 3, ">")) {
        guint depth = 0;

        while (opener_in(matcher, depth, "<"))
            depth++;
        if (opener_in(matcher, depth, "<<<")) {
            g_array_set_size(matcher->open, matcher->open->len - depth);
            close_at(matcher, index + 2);
            return index + 2;
        }
    }
    if (opener_in(matcher, 0, "<") && is_comparison(matcher, token))
        pop(matcher);
    else if (opener_in(matcher, 0, "<"))
        close_at(matcher, index);
    return index;
}

static void see_closer(Matcher *matcher, guint index, const char *opener)
{
    /* A brace closes all that a macro or a conditional left open within it. */
    const char *abandoned = token_is(&matcher->tokens[index], "}") ? "< <<< ( [" : "< <<<";

    while (opener_in(matcher, 0, abandoned))
        pop(matcher);
    if (opener_in(matcher, 0, opener))
        close_at(matcher, index);
}

static guint see_punctuator(Matcher *matcher, guint index)
{
    const Token *token = &matcher->tokens[index];
    Opener *innermost = opener_at(matcher, 0);

    if (token_is(token - 1, "operator") && !token_in(token, "( ["))
        return index + (token_is(token, ">") && token_in(token + 1, "> >="));
    if (token_in(token, "( [ { <<<") || (token_is(token, "<") && may_open_list(matcher, token)))
        push(matcher, index);
    else if (token_in(token, ") ] }"))
        see_closer(matcher, index, *token->text == ')' ? "(" : *token->text == ']' ? "[" : "{");
    else if (token_is(token, ">"))
        return see_greater(matcher, index);
    else if (token_is(token, ";"))
        while (opener_in(matcher, 0, "< <<<"))
            pop(matcher);
    else if (innermost && token_in(token, "&& || ?"))
        innermost->has_logic |= !token_in(token + 1, "> , ...");
    else if (innermost && token_is(token, "::"))
        innermost->has_type = true;
    return index;
}

guint *brackets_match(const Source *source)
{
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Opener));
    g_autoptr(GHashTable) templates = g_hash_table_new(NULL, NULL);
    Matcher matcher = {source->tokens, g_new(guint, source->count + 1), open, templates};

    memset(matcher.partners, 0xff, (source->count + 1) * sizeof(guint));
    for (guint i = 0; i < source->count; i++) {
        const Token *token = &source->tokens[i];

        if (open->len > 0 && (token->kind == TOKEN_KEYWORD || token_is(token + 1, "<")))
            opener_at(&matcher, 0)->has_type = true;
        if (token->kind == TOKEN_KEYWORD && token[1].name && token_is(token - 1, ">") &&
            token_in(token, "using struct class concept"))
            g_hash_table_add(templates, GUINT_TO_POINTER(token[1].name));
        if (token->kind == TOKEN_PUNCTUATOR)
            i = see_punctuator(&matcher, i);
        else if (token->kind == TOKEN_FILE)
            g_array_set_size(open, 0);
    }
    return matcher.partners;
}
