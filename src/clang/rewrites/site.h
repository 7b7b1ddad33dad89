/* A rewrite is a small change to one of the user's files that keeps its meaning. Each kind is shown
 * one element and proposes rewrites, as data; triage/workarounds.c tries them. Where what libclang
 * resolved does not prove that the meaning is kept, a kind proposes nothing. */
#pragma once

#include "sys/json.h"
#include "clang/rewrites/unit.h"

/* Where a kind is asked to look. */
typedef struct {
    const Unit *unit;
    const File *file;
    const Token *tokens;
    const Element *element;
    json_t *rewrites; /* those proposed so far */
} Site;

typedef void (*Proposer)(const Site *site);

#define SOURCE_KIND(name, function, stages, reach, names) void function(const Site *site);
#define FLAG_KIND(name, function, stages)
#include "triage/workarounds.def"

/* The tokens of an element of the site's file; empty when it does not lie there. */
Span site_span(const Site *site, const Element *element);

/* The same, but empty too where a macro writes its first or last token. */
Span site_written_span(const Site *site, const Element *element);

/* The token that a declaration declares; G_MAXUINT where a macro writes it. */
guint site_name(const Site *site, const Element *declaration);

/* Whether a statement may be put before or after this one, in every configuration. */
bool site_may_insert_before(const Site *site, const Element *statement);
bool site_may_insert_after(const Site *site, const Element *statement);

/* Starts a rewrite at that token. The site's list owns it. */
json_t *site_propose(const Site *site, guint token, const char *format, ...) G_GNUC_PRINTF(3, 4);

void rewrite_replace(const Site *site, json_t *rewrite, Span span, const char *text);
void rewrite_insert_before(const Site *site, json_t *rewrite, guint token, const char *text);

/* These give the new statement a line of its own where the site's has one, indented alike. */
void rewrite_add_statement_before(const Site *site, json_t *rewrite, const char *statement);
void rewrite_add_statement_after(const Site *site, json_t *rewrite, const char *statement);

/* Gives `directive` a line of its own before the token. */
void rewrite_add_directive(const Site *site, json_t *rewrite, guint token, const char *directive);
