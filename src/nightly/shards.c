#include "nightly/shards.h"

#include "sys/text.h"

/* Deep enough for DOWNLOADS/ARTIFACT/OUT/shards/FILE. */
#define MERGE_DEPTH 4

bool shard_holds(const NightOptions *options, const Kernel *kernel)
{
    if (!options->shard)
        return true;

    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, kernel->name, -1);
    digest[8] = '\0';
    return g_ascii_strtoull(digest, NULL, 16) % options->shard_count == options->shard - 1;
}

char *shard_path(const Night *night, const char *suffix)
{
    return g_strdup_printf("%s/shards/shard-%u-of-%u%s", night->out, night->options->shard,
                           night->options->shard_count, suffix);
}

static void find_journals(const char *path, guint depth, Words *found)
{
    g_autoptr(GDir) folder = depth > 0 ? g_dir_open(path, 0, NULL) : NULL;

    if (text_matches(path, "(\\A|/)shard-\\d+-of-\\d+\\.jsonl\\z") &&
        g_file_test(path, G_FILE_TEST_IS_REGULAR))
        words_add(found, path);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *child = g_build_filename(path, name, NULL);

        find_journals(child, depth - 1, found);
    }
}

bool shards_merge(Night *night, GError **error)
{
    const Words *folders = night->options->merge_folders;
    g_autoptr(Words) journals = words_new();

    for (guint i = 0; i < folders->len; i++) {
        guint before = journals->len;

        find_journals(words_at(folders, i), MERGE_DEPTH, journals);
        if (journals->len == before)
            return error_set(error, ERROR_INPUT,
                             "no shard's results in %s; --merge takes the shards' --out folder",
                             words_at(folders, i));
    }
    for (guint i = 0; i < journals->len; i++)
        if (!store_load(night->store, words_at(journals, i), error))
            return false;
    return true;
}
