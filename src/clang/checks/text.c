/* Reads libclang's own copy of each file, which ends with a null byte. */
#include "clang/checks/text.h"

#include <string.h>

typedef struct {
    const char *text;
    size_t size;
} Contents;

/* From CXFile to Contents. To find a file, libclang goes through all earlier macro expansions. */
static GHashTable *known_files;

const char *text_at_position(CXTranslationUnit unit, Position position)
{
    if (!position.file)
        return "";
    if (!known_files)
        known_files = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    Contents *contents = g_hash_table_lookup(known_files, position.file);
    if (!contents) {
        contents = g_new0(Contents, 1);
        contents->text = clang_getFileContents(unit, position.file, &contents->size);
        g_hash_table_insert(known_files, position.file, contents);
    }
    return contents->text && position.offset <= contents->size ? contents->text + position.offset
                                                               : "";
}

void text_forget_files(void)
{
    g_clear_pointer(&known_files, g_hash_table_unref);
}

/* Before libclang 19 clang_getSpellingLocation does not look into macros, but the lexer does. */
const char *text_spelled(CXCursor cursor)
{
    CXSourceLocation location = clang_getRangeStart(clang_getCursorExtent(cursor));
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(cursor);
    CXToken *tokens = NULL;
    unsigned count = 0;
    Position position = {0};

    clang_tokenize(unit, clang_getRange(location, location), &tokens, &count);
    if (count > 0)
        position = position_of(clang_getTokenLocation(unit, tokens[0]));
    clang_disposeTokens(unit, tokens, count);
    return text_at_position(unit, position);
}

char *text_written(CXCursor cursor)
{
    Position start = cursor_start(cursor);
    Position end = cursor_end(cursor);

    if (!clang_File_isEqual(start.file, end.file) || end.offset < start.offset)
        return g_strdup("");
    return g_strndup(text_at_position(clang_Cursor_getTranslationUnit(cursor), start),
                     end.offset - start.offset);
}

const char *text_skip_space(const char *text)
{
    for (;;) {
        text += strspn(text, " \t\r\n\\");
        if (strncmp(text, "//", 2) == 0)
            text += strcspn(text, "\n");
        else if (strncmp(text, "/*", 2) == 0 && strstr(text + 2, "*/"))
            text = strstr(text + 2, "*/") + 2;
        else
            return text;
    }
}

char text_character_after(CXCursor cursor)
{
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(cursor);

    return *text_skip_space(text_at_position(unit, cursor_end(cursor)));
}

bool text_take(const char **text, const char *word)
{
    size_t length = strlen(word);

    if (strncmp(*text, word, length) != 0)
        return false;
    if (g_ascii_isalpha(word[0]) && (g_ascii_isalnum((*text)[length]) || (*text)[length] == '_'))
        return false;
    *text = text_skip_space(*text + length);
    return true;
}

const char *text_skip_brackets(const char *text)
{
    int depth = 0;

    for (; *text; text++) {
        depth += (strchr("([{", *text) != NULL) - (strchr(")]}", *text) != NULL);
        if (depth == 0)
            return text_skip_space(text + 1);
    }
    return text;
}
