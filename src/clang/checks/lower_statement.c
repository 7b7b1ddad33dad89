/* Statements. libclang leaves out the parts that a statement lacks, so those of `if` and `for` are
 * told apart by their kind and by the punctuation that follows them. */
#include "sys/text.h"
#include "clang/checks/lower.h"
#include "clang/checks/text.h"

#define MAX_NESTING 400

static Node *block_of(Lowering *lowering, CXCursor cursor, const GPtrArray *statements)
{
    return node_holding(lowering, NODE_BLOCK, cursor, statements);
}

static char character_after(Lowering *lowering, CXCursor cursor)
{
    return *text_skip_space(text_at_position(lowering->program->unit, cursor_end(cursor)));
}

const Node *lower_declaration(Lowering *lowering, CXCursor cursor)
{
    g_autoptr(GArray) operands = lower_operands(lowering, cursor);
    CXCursor initializer = clang_Cursor_getVarDeclInitializer(cursor);
    Node *node = node_new(lowering, NODE_DECLARE, cursor, 1);

    if (clang_isInvalidDeclaration(cursor))
        lower_problem(lowering, "libclang could not parse a declaration in it");
    node->variable = program_variable(lowering->program, cursor);
    node->name = node->variable->name;
    if (!clang_Cursor_isNull(initializer) && node->variable->storage == STORAGE_STACK)
        node->children[0] = lower_expression(lowering, initializer);
    if (node->children[0] && node->children[0]->kind == NODE_CONSTANT &&
        node->variable->type->is_const)
        node->variable->initializer = node->children[0];
    return node;
}

/* What `auto &[a, b] = pair` binds is not followed, so `pair` may change unseen. */
static void add_bindings(Lowering *lowering, CXCursor cursor, GPtrArray *statements)
{
    g_autoptr(GArray) parts = cursor_children(cursor);

    for (guint i = 0; i < parts->len; i++) {
        CXCursor part = cursor_at(parts, i);

        if (part.kind == CXCursor_UnexposedDecl) {
            g_ptr_array_add(statements, (Node *)lower_declaration(lowering, part));
        } else if (clang_isExpression(part.kind)) {
            Node *clobber = node_new(lowering, NODE_CLOBBER, part, 1);

            clobber->children[0] = lower_expression(lowering, part);
            g_ptr_array_add(statements, clobber);
        }
    }
}

static void add_declarations(Lowering *lowering, CXCursor cursor, GPtrArray *statements)
{
    g_autoptr(GArray) declarations = cursor_children(cursor);

    for (guint i = 0; i < declarations->len; i++) {
        CXCursor declaration = cursor_at(declarations, i);

        if (declaration.kind == CXCursor_VarDecl)
            g_ptr_array_add(statements, (Node *)lower_declaration(lowering, declaration));
        else if (declaration.kind == CXCursor_UnexposedDecl)
            add_bindings(lowering, declaration, statements);
    }
}

static Node *lower_label(Lowering *lowering, CXCursor cursor, const GArray *parts)
{
    Node *node = node_new(lowering, NODE_LABEL, cursor, 0);

    if (cursor.kind == CXCursor_LabelStmt) {
        node->name = program_intern(clang_getCursorSpelling(cursor));
    } else if (cursor.kind == CXCursor_CaseStmt && parts->len >= 2) {
        node->kind = NODE_CASE;
        cursor_integer(cursor_at(parts, 0), &node->value);
        cursor_integer(cursor_at(parts, parts->len - 2), &node->last);
    }
    return node;
}

/* Labels and declarations become siblings of the statements around them. */
static void add_statement(Lowering *lowering, CXCursor cursor, GPtrArray *statements)
{
    while (cursor.kind == CXCursor_LabelStmt || cursor.kind == CXCursor_CaseStmt ||
           cursor.kind == CXCursor_DefaultStmt) {
        g_autoptr(GArray) parts = cursor_children(cursor);

        g_ptr_array_add(statements, lower_label(lowering, cursor, parts));
        if (parts->len == 0)
            return;
        cursor = cursor_at(parts, parts->len - 1);
    }
    if (cursor.kind == CXCursor_DeclStmt)
        add_declarations(lowering, cursor, statements);
    else if (cursor.kind == CXCursor_VarDecl)
        g_ptr_array_add(statements, (Node *)lower_declaration(lowering, cursor));
    else
        g_ptr_array_add(statements, (Node *)lower_statement(lowering, cursor));
}

static bool always_leaves(const Node *node)
{
    if (!node)
        return false;
    if (node->kind == NODE_BLOCK && node->count > 0)
        return always_leaves(node->children[node->count - 1]);
    if (node->kind == NODE_IF && node_bare(node->children[0])->kind == NODE_CONSTANT)
        return always_leaves(node->children[node_bare(node->children[0])->value ? 1 : 2]);
    return node->kind == NODE_RETURN || node->kind == NODE_BREAK;
}

/* Whether one of the labels that `cursor` begins with may be where a switch on a constant goes. */
static bool may_be_selected(CXCursor cursor, gint64 selector, bool any_was)
{
    g_autoptr(GArray) parts = cursor_children(cursor);
    gint64 value;

    if (cursor.kind == CXCursor_DefaultStmt && !any_was)
        return true;
    if ((cursor.kind != CXCursor_CaseStmt && cursor.kind != CXCursor_DefaultStmt) ||
        parts->len == 0)
        return false;
    return (cursor.kind == CXCursor_CaseStmt && cursor_integer(cursor_at(parts, 0), &value) &&
            value == selector) ||
           may_be_selected(cursor_at(parts, parts->len - 1), selector, any_was);
}

static const Node *lower_block(Lowering *lowering, CXCursor cursor)
{
    g_autoptr(GArray) children = cursor_children(cursor);
    g_autoptr(GPtrArray) statements = g_ptr_array_new();
    const Node *selector = lowering->selector ? node_bare(lowering->selector) : NULL;
    bool is_fixed = selector && selector->kind == NODE_CONSTANT;
    bool any_was_selected = false;
    Lowering rest = *lowering;

    rest.selector = NULL;
    rest.switched_off |= is_fixed;
    for (guint i = 0; i < children->len; i++) {
        CXCursor child = cursor_at(children, i);
        bool is_case = child.kind == CXCursor_CaseStmt || child.kind == CXCursor_DefaultStmt;

        if (child.kind == CXCursor_LabelStmt ||
            (is_case && (!is_fixed || may_be_selected(child, selector->value, any_was_selected)))) {
            rest.switched_off = lowering->switched_off;
            any_was_selected |= child.kind == CXCursor_CaseStmt;
        }
        add_statement(&rest, child, statements);
        rest.switched_off |=
            statements->len > 0 && always_leaves(statements->pdata[statements->len - 1]);
    }
    return block_of(lowering, cursor, statements);
}

static bool is_declaration(CXCursor cursor)
{
    return cursor.kind == CXCursor_VarDecl || cursor.kind == CXCursor_DeclStmt ||
           cursor.kind == CXCursor_NullStmt;
}

/* Adds what precedes the condition of an `if` or a `switch`; returns the condition's index. */
static guint add_preamble(Lowering *lowering, const GArray *parts, GPtrArray *statements)
{
    guint count = 0;

    while (count + 2 < parts->len && (is_declaration(cursor_at(parts, count)) ||
                                      (character_after(lowering, cursor_at(parts, count)) == ';' &&
                                       clang_isExpression(cursor_at(parts, count + 1).kind) &&
                                       cursor_end(cursor_at(parts, count)).offset <
                                           cursor_start(cursor_at(parts, count + 1)).offset)))
        count++;
    /* libclang lists a variable that is the condition before the statement that precedes it. */
    for (guint i = count; i-- > 0;)
        add_statement(lowering, cursor_at(parts, i), statements);
    return count;
}

static enum CXChildVisitResult find_typeid(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                           CXClientData found)
{
    *(bool *)found |= cursor.kind == CXCursor_CXXTypeidExpr;
    return CXChildVisit_Recurse;
}

/* `typeid(T) == typeid(double)` is fixed for each instantiation, but libclang cannot say how. */
static bool compares_types(CXCursor condition)
{
    bool found = false;

    clang_visitChildren(condition, find_typeid, &found);
    return found;
}

static const Node *lower_selection(Lowering *lowering, CXCursor cursor)
{
    g_autoptr(GArray) parts = cursor_children(cursor);
    g_autoptr(GPtrArray) statements = g_ptr_array_new();
    guint first = add_preamble(lowering, parts, statements);
    bool is_if = cursor.kind == CXCursor_IfStmt;
    Node *node = node_new(lowering, is_if ? NODE_IF : NODE_SWITCH, cursor, is_if ? 3 : 2);

    if (first + 2 > parts->len || !clang_isExpression(cursor_at(parts, first).kind))
        return node_new(lowering, NODE_STOP, cursor, 0); /* if consteval */
    node->children[0] = lower_expression(lowering, cursor_at(parts, first));

    Lowering cases = *lowering;
    cases.selector = node->children[0];
    for (guint i = 1; first + i < parts->len && i < node->count; i++)
        node->children[i] =
            is_if ? lower_arm(lowering, cursor_at(parts, first + i), node->children[0], i == 1)
                  : lower_statement(&cases, cursor_at(parts, first + i));
    if (is_if && compares_types(cursor_at(parts, first)))
        node->children[1] = node_new(lowering, NODE_STOP, cursor, 0);
    if (statements->len == 0)
        return node;
    g_ptr_array_add(statements, node);
    return block_of(lowering, cursor, statements);
}

/* `while (Node *n = next())` declares and tests in each round. */
static const Node *lower_condition(Lowering *lowering, CXCursor cursor, const Node *declaration)
{
    if (!declaration)
        return lower_expression(lowering, cursor);

    Node *node = node_new(lowering, NODE_BINARY, cursor, 2);
    node->operation = CXBinaryOperator_Comma;
    node->children[0] = declaration;
    node->children[1] = lower_expression(lowering, cursor);
    return node;
}

static bool is_condition(CXCursor cursor)
{
    enum CXBinaryOperatorKind operation = clang_getCursorBinaryOperatorKind(cursor);

    return clang_getCursorType(cursor).kind == CXType_Bool
               ? operation != CXBinaryOperator_Assign
               : operation >= CXBinaryOperator_LT && operation <= CXBinaryOperator_LOr;
}

static const Node *lower_for(Lowering *lowering, CXCursor cursor)
{
    g_autoptr(GArray) parts = cursor_children(cursor);
    g_autoptr(GPtrArray) statements = g_ptr_array_new();
    Node *loop = node_new(lowering, NODE_LOOP, cursor, 3);
    const Node *declaration = NULL;

    for (guint i = 0; i + 1 < parts->len; i++) {
        CXCursor part = cursor_at(parts, i);
        bool is_last = i + 2 == parts->len;

        if (part.kind == CXCursor_VarDecl)
            declaration = lower_declaration(lowering, part);
        else if (is_last && (loop->children[0] || character_after(lowering, part) == ')') &&
                 cursor.kind == CXCursor_ForStmt && part.kind != CXCursor_DeclStmt)
            loop->children[2] = lower_expression(lowering, part);
        else if (cursor.kind == CXCursor_WhileStmt || i > 0 || is_condition(part))
            loop->children[0] = lower_condition(lowering, part, declaration);
        else
            add_statement(lowering, part, statements);
    }
    if (parts->len > 0)
        loop->children[1] = lower_statement(lowering, cursor_at(parts, parts->len - 1));
    g_ptr_array_add(statements, loop);
    return block_of(lowering, cursor, statements);
}

static const Node *lower_do(Lowering *lowering, CXCursor cursor)
{
    g_autoptr(GArray) parts = cursor_children(cursor);
    Node *loop = node_new(lowering, NODE_LOOP, cursor, 3);

    loop->body_first = true;
    loop->children[1] = lower_statement(lowering, cursor_at(parts, 0));
    loop->children[0] = lower_expression(lowering, cursor_at(parts, parts->len - 1));
    return loop;
}

/* A loop that runs any number of times with an unknown element. The range may change through it. */
static const Node *lower_range_for(Lowering *lowering, CXCursor cursor)
{
    g_autoptr(GArray) parts = cursor_children(cursor);
    g_autoptr(GPtrArray) outer = g_ptr_array_new();
    g_autoptr(GPtrArray) inner = g_ptr_array_new();
    Node *loop = node_new(lowering, NODE_LOOP, cursor, 3);

    for (guint i = 0; i < parts->len; i++) {
        CXCursor part = cursor_at(parts, i);

        if (i + 1 == parts->len) {
            add_statement(lowering, part, inner);
        } else if (part.kind == CXCursor_VarDecl) {
            Node *element = node_new(lowering, NODE_DECLARE, part, 1);

            element->variable = program_variable(lowering->program, part);
            element->variable->is_returned = true;
            g_ptr_array_add(inner, element);
        } else if (clang_isExpression(part.kind)) {
            Node *range = node_new(lowering, NODE_CLOBBER, part, 1);

            range->children[0] = lower_expression(lowering, part);
            g_ptr_array_add(outer, range);
        }
    }
    loop->children[0] = node_new(lowering, NODE_UNKNOWN, cursor, 0);
    loop->children[1] = block_of(lowering, cursor, inner);
    g_ptr_array_add(outer, loop);
    return block_of(lowering, cursor, outer);
}

static const Node *lower_return(Lowering *lowering, CXCursor cursor)
{
    g_autoptr(GArray) operands = lower_operands(lowering, cursor);
    Node *node = node_new(lowering, NODE_RETURN, cursor, 1);

    if (operands->len == 0)
        return node;
    node->children[0] = lower_expression(lowering, cursor_at(operands, 0));

    const Node *value = node_bare(node->children[0]);
    if (value->kind == NODE_CONSTRUCT && value->count == 1)
        value = node_bare(value->children[0]);
    if (value->variable)
        value->variable->is_returned = true;
    return node;
}

static const Node *lower_goto(Lowering *lowering, CXCursor cursor)
{
    Node *node = node_new(lowering, NODE_GOTO, cursor, 0);

    node->name = program_intern(clang_getCursorSpelling(clang_getCursorReferenced(cursor)));
    return node;
}

/* Inputs are converted to values, so what is left as an lvalue is an output. */
static const Node *lower_assembly(Lowering *lowering, CXCursor cursor)
{
    g_autofree char *text = text_written(cursor);
    g_autoptr(GArray) operands = lower_operands(lowering, cursor);
    g_autoptr(GPtrArray) outputs = g_ptr_array_new();

    if (text_matches(text, "\"\\s*(trap|exit)\\s*;"))
        return node_new(lowering, NODE_STOP, cursor, 0);
    for (guint i = 0; i < operands->len; i++) {
        const Node *operand = lower_expression(lowering, cursor_at(operands, i));

        if (operand->kind != NODE_CAST)
            g_ptr_array_add(outputs, (Node *)operand);
    }
    return node_holding(lowering, NODE_CLOBBER, cursor, outputs);
}

/* The body of a `try`, or the statement under `#pragma unroll` or an attribute. */
static const Node *lower_inner(Lowering *lowering, CXCursor cursor)
{
    g_autoptr(GArray) parts = cursor_children(cursor);

    if (parts->len == 0)
        return node_new(lowering, NODE_BLOCK, cursor, 0);
    return lower_statement(
        lowering, cursor_at(parts, cursor.kind == CXCursor_CXXTryStmt ? 0 : parts->len - 1));
}

static const Node *lower_by_kind(Lowering *lowering, CXCursor cursor)
{
    switch (cursor.kind) {
    case CXCursor_CompoundStmt:
        return lower_block(lowering, cursor);
    case CXCursor_IfStmt:
    case CXCursor_SwitchStmt:
        return lower_selection(lowering, cursor);
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
        return lower_for(lowering, cursor);
    case CXCursor_DoStmt:
        return lower_do(lowering, cursor);
    case CXCursor_CXXForRangeStmt:
        return lower_range_for(lowering, cursor);
    case CXCursor_ReturnStmt:
        return lower_return(lowering, cursor);
    case CXCursor_GotoStmt:
        return lower_goto(lowering, cursor);
    case CXCursor_IndirectGotoStmt:
        return node_new(lowering, NODE_STOP, cursor, 0);
    case CXCursor_BreakStmt:
        return node_new(lowering, NODE_BREAK, cursor, 0);
    case CXCursor_ContinueStmt:
        return node_new(lowering, NODE_CONTINUE, cursor, 0);
    case CXCursor_GCCAsmStmt:
        return lower_assembly(lowering, cursor);
    case CXCursor_DeclStmt:
    case CXCursor_LabelStmt:
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt: {
        g_autoptr(GPtrArray) statements = g_ptr_array_new();

        add_statement(lowering, cursor, statements);
        return block_of(lowering, cursor, statements);
    }
    default:
        return lower_inner(lowering, cursor);
    }
}

const Node *lower_statement(Lowering *lowering, CXCursor cursor)
{
    Lowering inner = *lowering;

    if (clang_isExpression(cursor.kind))
        return lower_expression(lowering, cursor);
    if (++inner.depth > MAX_NESTING) {
        lower_problem(lowering, "a statement in it is nested too deeply");
        return node_new(lowering, NODE_STOP, cursor, 0);
    }
    return lower_by_kind(&inner, cursor);
}

/* A constructor's initializers come before its body: a member and its value, or just a base's. */
void lower_function(Program *program, Function *function)
{
    g_autoptr(GArray) parts = cursor_children(function->cursor);
    g_autoptr(GPtrArray) statements = g_ptr_array_new();
    Lowering lowering = {program, function};
    const Field *field = NULL;

    for (guint i = 0; i < parts->len; i++) {
        CXCursor part = cursor_at(parts, i);

        if (part.kind == CXCursor_MemberRef) {
            field = program_field(program, clang_getCursorReferenced(part));
        } else if (clang_isExpression(part.kind) && function->cursor.kind == CXCursor_Constructor) {
            Node *node = node_new(&lowering, NODE_INITIALIZE, part, 1);

            node->field = g_steal_pointer(&field);
            node->children[0] = lower_expression(&lowering, part);
            if (node->field && node->field->type->kind == TYPE_POINTER)
                function->does |= DOES_STORE;
            g_ptr_array_add(statements, node);
        } else if (clang_isStatement(part.kind)) {
            g_ptr_array_add(statements, (Node *)lower_statement(&lowering, part));
            function->body = block_of(&lowering, function->cursor, statements);
        }
    }
}
