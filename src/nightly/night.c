/* The steps of a night. The history is written last, after the reports: a night that is killed has
 * told nobody anything, so the next one must find the same things new. */
#include "nightly/night.h"

#include "nightly/formats.h"
#include "nightly/history.h"
#include "nightly/notices.h"
#include "nightly/shards.h"

#include <unistd.h>

#define RESULTS_NAME "results.jsonl"

static Night *night_new(const Corpus *corpus, const NightOptions *options)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    Night *night = g_new(Night, 1);

    *night = (Night){
        .options = options,
        .corpus = corpus,
        .lock = -1,
        .date = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ"),
        .prints = fingerprints_new(corpus, options->version),
        .store = store_new(corpus),
        .columns = g_ptr_array_new_with_free_func((GDestroyNotify)column_free),
        .cells = g_ptr_array_new_with_free_func((GDestroyNotify)cell_free),
        .groups = g_ptr_array_new_with_free_func((GDestroyNotify)group_free),
        .notices = g_ptr_array_new_with_free_func((GDestroyNotify)notice_free),
    };
    return night;
}

static bool open_store(Night *night, GError **error)
{
    g_autofree char *results = g_build_filename(night->out, RESULTS_NAME, NULL);
    g_autofree char *shard = night->options->shard ? shard_path(night, ".jsonl") : NULL;

    return store_load(night->store, results, error) && shards_merge(night, error) &&
           (!shard || store_load(night->store, shard, error)) &&
           store_open(night->store, shard ? shard : results, error);
}

static bool compile_all(Night *night, GError **error)
{
    return open_store(night, error) && night_compile(night, error) &&
           store_compact(night->store, !night->options->shard, error);
}

static bool conclude(Night *night, GError **error)
{
    night_group(night);
    night_judge(night);
    notices_judge(night);
    if (!night_reduce(night, error))
        return false;
    history_add_to_trend(night);
    return formats_write(night, error) && history_commit(night, error);
}

Night *night_run(const Corpus *corpus, const NightOptions *options, GError **error)
{
    g_autoptr(Night) night = night_new(corpus, options);

    if (!night_plan(night, error) || !night_claim_folder(night, error))
        return NULL;

    bool done = options->shard ? compile_all(night, error)
                               : history_read(night, error) && compile_all(night, error) &&
                                     conclude(night, error);
    return done ? g_steal_pointer(&night) : NULL;
}

void night_free(Night *night)
{
    if (night->lock >= 0)
        close(night->lock);
    g_free(night->out);
    g_free(night->date);
    fingerprints_free(night->prints);
    store_free(night->store);
    g_ptr_array_unref(night->columns);
    g_ptr_array_unref(night->cells);
    g_ptr_array_unref(night->groups);
    g_ptr_array_unref(night->notices);
    json_decref(night->past);
    json_decref(night->trend);
    g_free(night);
}
