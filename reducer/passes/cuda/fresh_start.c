#include "reducer/passes/cuda/fresh_start.h"

#include "reducer/cuda/needs.h"
#include "reducer/passes/cuda/substitution.h"

static bool is_named_in(const View *view, const Node *node, const GArray *code)
{
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(guint));

    syntax_declared_names(view->syntax, node, names);
    for (guint i = 0; i < names->len; i++)
        for (guint j = 0; j < code->len; j++)
            if (g_array_index(code, Token, j).name == view->tokens[index_at(names, i)].name)
                return true;
    return false;
}

void start_afresh(const View *view, Edit *edit, const GArray *code)
{
    for (const Node *node = NULL; (node = next_outermost(view, node));) {
        bool is_entry = node_stands_alone(view->syntax, node);

        if (view->tokens[node->span.start].zone != ZONE_PRELUDE && node->kind != NODE_DIRECTIVE &&
            (is_entry ||
             (view->tree->reach->is_dead[node->index] && !is_named_in(view, node, code))))
            edit_delete(edit, node->span);
    }
    edit->moves_code = edit->ignores_zones = true;
    edit->orphans = 4 * view->source->count;
}

void attribute_to(const View *view, GArray *code, guint about)
{
    for (guint i = 0; i < code->len; i++) {
        g_array_index(code, Token, i).file = view->tokens[about].file;
        g_array_index(code, Token, i).line = view->tokens[about].line;
    }
}

void start_afresh_at_end(const View *view, Edit *edit, const GArray *code, guint about)
{
    GArray *added = edit_splice(edit, (Span){view->source->count, view->source->count});

    tokens_add_all(added, code);
    attribute_to(view, added, about);
    start_afresh(view, edit, code);
}
