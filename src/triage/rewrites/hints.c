/* Rewrites that tell the optimiser what to inline and unroll. */
#include "triage/reading.h"

#include "sys/text.h"

#define INLINE_WORD "\\b(inline|__inline__|__inline|__forceinline__|__noinline__)\\b ?"

static bool is_device_function(const Site *site)
{
    const Node *node = site->node;
    g_autofree char *specifiers =
        node->kind == NODE_FUNCTION ? function_specifiers(site, node) : NULL;

    return specifiers && !span_is_empty(node->body) && is_device_code(site, node, false) &&
           !strstr(specifiers, "__global__");
}

/* Puts `wanted` in the place of whatever the function says about inlining, through a macro too. */
static void set_inlining(const Site *site, const char *wanted, const char *described)
{
    const Node *node = site->node;
    Rewrite *rewrite =
        site_propose(site, node->name, "make %s() %s", site->tokens[node->name].text, described);
    g_autofree char *spaced = g_strconcat(wanted, " ", NULL);
    const char *missing = spaced;

    for (guint i = node->head.start; i < node->name; i++) {
        const Node word = {NODE_FUNCTION, .head = {i, i + 1}, .name = i + 1};
        g_autofree char *expanded = function_specifiers(site, &word);
        g_autofree char *rest = text_replace(expanded, INLINE_WORD, "");
        g_autofree char *text = g_strconcat(rest, missing, NULL);

        if (!g_str_equal(expanded, rest)) {
            rewrite_replace(rewrite, word.head, g_strchomp(text));
            missing = "";
        }
    }
    if (*missing)
        rewrite_insert_before(rewrite, node->head.start, missing);
}

void propose_noinline(const Site *site)
{
    if (!is_device_function(site))
        return;

    g_autofree char *specifiers = function_specifiers(site, site->node);
    /* Without `inline`, a function in a header would be defined once for each file. */
    if (!strstr(specifiers, "__noinline__"))
        set_inlining(site, strstr(specifiers, "inline") ? "inline __noinline__" : "__noinline__",
                     "__noinline__");
}

/* A function that becomes inline is no longer there for other files, which matters with -rdc. */
static bool may_become_inline(const Site *site, const char *specifiers)
{
    const Invocation *invocation = site->workspace->reduction->invocation;
    bool is_separable = invocation_find_flag(invocation, "rdc") ||
                        invocation_find_flag(invocation, "dc") ||
                        text_matches(specifiers, "__host__|HOST_DEVICE");

    return !is_separable || text_matches(specifiers, "\\b(static|inline|constexpr)\\b") ||
           !span_is_empty(site->node->templates) || site->node->parent->kind == NODE_CLASS;
}

void propose_forceinline(const Site *site)
{
    if (!is_device_function(site))
        return;

    g_autofree char *specifiers = function_specifiers(site, site->node);
    if (!text_matches(specifiers, "__forceinline__|_DEVICE\\b") &&
        may_become_inline(site, specifiers))
        set_inlining(site, "__forceinline__", "__forceinline__");
}

void propose_no_unroll(const Site *site)
{
    const Node *loop = site->node;
    const Token *first = &site->tokens[loop->span.start];
    bool has_pragma = first->kind == TOKEN_DIRECTIVE;

    if (loop->kind != NODE_LOOP || !is_device_code(site, loop, false) ||
        (has_pragma && !text_matches(first->text, "unroll\\b(?!\\W*1\\b)")))
        return;

    Rewrite *rewrite = site_propose(site, loop->head.start, "put #pragma unroll 1 on the loop");
    if (has_pragma)
        rewrite_replace(rewrite, (Span){loop->span.start, loop->span.start + 1},
                        "#pragma unroll 1");
    else
        rewrite_add_directive(rewrite, loop->span.start, "#pragma unroll 1");
}
