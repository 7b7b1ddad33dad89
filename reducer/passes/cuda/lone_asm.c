/* An asm statement needs nothing of the code around it but the types of its operands, and its
 * constraints give those. Offers a kernel that holds only the suspect one, in place of all else. */
#include "reducer/passes/cuda/fresh_start.h"
#include "reducer/passes/cuda/substitution.h"

static const struct {
    char letter;
    const char *type;
} registers[] = {
    {'h', "short"}, {'r', "int"}, {'l', "long"}, {'q', "__int128"}, {'f', "float"}, {'d', "double"},
};

typedef struct {
    const View *view;
    guint used[G_N_ELEMENTS(registers)]; /* how many operands each kind has had */
    GString *parameters;
} Operands;

/* Each is an element of its own in an array that the kernel is given, so that none is known, none
 * equals another, and no result is dead. */
static char *stand_in_for(Operands *operands, const Token *constraint, Span value)
{
    const char *known = fact(operands->view, FACT_VALUE, value);

    for (guint i = 0; i < G_N_ELEMENTS(registers); i++) {
        char letter = registers[i].letter;

        if (!strchr(constraint->text, letter))
            continue;
        if (operands->used[i] == 0)
            g_string_append_printf(operands->parameters, "%s%s *%c",
                                   operands->parameters->len ? ", " : "", registers[i].type,
                                   letter);
        return g_strdup_printf("%c[%u]", letter, operands->used[i]++);
    }
    if (span_length(value) == 1 && operands->view->tokens[value.start].kind == TOKEN_NUMBER)
        known = operands->view->tokens[value.start].text;
    return g_strdup(known ? known : "1");
}

static void add_statement(GArray *code, Operands *operands, const Node *statement)
{
    const View *view = operands->view;

    for (guint i = statement->head.start; i < statement->span.end; i++) {
        bool is_operand = view->tokens[i].kind == TOKEN_STRING;
        Span group = is_operand ? syntax_group(view->syntax, i + 1, "(") : (Span){0};

        tokens_add_span(code, view->source, only(i));
        if (span_is_empty(group))
            continue;

        g_autofree char *value = stand_in_for(operands, &view->tokens[i], span_inside(group));
        g_autofree char *text = g_strdup_printf("(%s)", value);
        tokens_add_text(code, view->source, text);
        i = group.end - 1;
    }
}

static void offer(const View *view, const Node *statement)
{
    g_autoptr(GString) parameters = g_string_new(NULL);
    g_autoptr(GArray) body = tokens_new();
    Operands operands = {view, .parameters = parameters};

    add_statement(body, &operands, statement);

    g_autofree char *head = g_strdup_printf("__global__ void kernel(%s) {", parameters->str);
    Edit *edit = edit_about(view, statement->head.start, 0);
    GArray *code = edit_splice(edit, (Span){view->source->count, view->source->count});
    tokens_add_text(code, view->source, head);
    tokens_add_all(code, body);
    tokens_add_text(code, view->source, "}");
    attribute_to(view, code, statement->head.start);
    start_afresh(view, edit, code);
    edit->is_guess = true;
    edit->odds = suspect_odds(view, statement->span);
}

void propose_lone_asm(const View *view, const Node *root)
{
    if (root->kind != NODE_ROOT || !view->subject->code_matters || !view->tree->has_suspects)
        return;
    for (guint i = 1; i < view->syntax->nodes->len; i++) {
        const Node *node = syntax_node(view->syntax, i);

        if (node->kind == NODE_ASM && node_is_local(node) && holds_suspect(view, node->span) &&
            view->subject->zones & 1 << view->source->tokens[node->span.start].zone)
            offer(view, node);
    }
}
