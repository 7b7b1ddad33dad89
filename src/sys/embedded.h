/* Text in another language stays in a file of its own kind, where linters and editors know it. */
#pragma once

/* Defines `name` as the text of the file at `path`, which starts at the root of the sources.
 * configure.py looks for this macro, so that a change to the file rebuilds its user. */
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared here
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection");        \
    extern const char name[] __attribute__((visibility("hidden")))
// NOLINTEND(bugprone-macro-parentheses)
