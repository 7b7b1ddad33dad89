/* The commands of a build, from Ninja's or CMake's own files. Unlike compile_commands.json these
 * are always there, and they have the device links. */
#pragma once

#include "intake/database.h"

/* Adds them to `database`. `directory` is absolute; one that holds neither kind of build adds none.
 */
void build_tree_add_commands(Database *database, const char *directory);

/* What -p names: its compile_commands.json, or where that is missing the build's own compiles.
 * `with_links` adds the device links whose objects exist. */
Database *build_tree_read(const char *given, bool with_links, GError **error);

/* `given` if it is a folder, else the one that holds it; absolute. */
char *build_tree_folder(const char *given);

/* The top of the build that `directory` is part of, or `directory` itself. */
char *build_tree_top(const char *directory);
