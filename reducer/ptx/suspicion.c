#include "reducer/ptx/suspicion.h"

#include "reducer/hash.h"

/* An unusual opcode counts as this many forms. The even share is for causes that lie in sheer size
 * or in everyday code. */
#define UNUSUAL_WEIGHT 6.0
#define EVEN_SHARE 0.1

/* The instruction's text, with all registers alike and all numbers alike. */
static void *form_of(const PtxModule *module, guint index)
{
    const PtxStatement *instruction = ptx_statement(module, index);
    guint64 hash = 0;

    for (guint i = instruction->head; i < instruction->span.end; i++) {
        const Token *token = &module->source->tokens[i];
        bool varies = i > instruction->head && !token_is(token, "_") &&
                      (token->kind == TOKEN_NAME || token->kind == TOKEN_NUMBER);

        hash = hash_add(hash, varies ? token->kind : GPOINTER_TO_SIZE(token->text));
    }
    return GSIZE_TO_POINTER(hash);
}

static double weight_of(const PtxModule *module, guint index)
{
    const Token *opcode = &module->source->tokens[ptx_statement(module, index)->head];

    return ptx_is_everyday(opcode) ? 1 : UNUSUAL_WEIGHT;
}

double *ptx_suspicion(const PtxModule *module)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    guint count = module->statements->len;
    g_autofree void **forms = g_new0(void *, count + 1);
    double *totals = g_new0(double, count + 1);

    for (guint i = 0; i < count; i++) {
        if (ptx_statement(module, i)->kind == PTX_INSTRUCTION) {
            forms[i] = form_of(module, i);
            totals[i + 1] = weight_of(module, i);

            guint seen = GPOINTER_TO_UINT(g_hash_table_lookup(counts, forms[i]));
            g_hash_table_insert(counts, forms[i], GUINT_TO_POINTER(seen + 1));
        }
    }
    /* The instructions of one form share its weight. */
    for (guint i = 0; i < count; i++) {
        guint alike = GPOINTER_TO_UINT(g_hash_table_lookup(counts, forms[i]));

        totals[i + 1] = totals[i] + totals[i + 1] / MAX(alike, 1);
    }

    double all = MAX(totals[count], 1);
    for (guint i = 1; i <= count; i++)
        totals[i] = (1 - EVEN_SHARE) * totals[i] / all + EVEN_SHARE * i / count;
    return totals;
}
