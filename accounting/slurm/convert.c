#include "accounting/slurm/convert.h"

#include <string.h>
#include <sys/wait.h>

#define SET(details, field, known, value) \
    ((details)->has_##field = (known), (details)->field = (value))

/* The id of this resource is the same in every Slurm database. */
#define TRES_CPUS "1="

#define ENDED_STATES(X)           \
    X(JOB_COMPLETE, "COMPLETED")  \
    X(JOB_CANCELLED, "CANCELLED") \
    X(JOB_FAILED, "FAILED")       \
    X(JOB_TIMEOUT, "TIMEOUT")     \
    X(JOB_NODE_FAIL, "NODE_FAIL") \
    X(JOB_PREEMPTED, "PREEMPTED") \
    X(JOB_BOOT_FAIL, "BOOT_FAIL") \
    X(JOB_DEADLINE, "DEADLINE")   \
    X(JOB_OOM, "OUT_OF_MEMORY")   \
    X(JOB_REQUEUE, "REQUEUED")    \
    X(JOB_RESIZING, "RESIZING")   \
    X(JOB_REVOKED, "REVOKED")

#define STATE_NUMBER(state, name) state,
#define STATE_ENTRY(state, name) {state, name},

const uint32_t ended_states[] = {ENDED_STATES(STATE_NUMBER) 0};

static char *state_name(uint32_t state)
{
    static const struct {
        uint32_t state;
        char *name;
    } names[] = {{JOB_PENDING, "PENDING"},
                 {JOB_RUNNING, "RUNNING"},
                 {JOB_SUSPENDED, "SUSPENDED"},
                 ENDED_STATES(STATE_ENTRY)};
    char *name = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (names[i].state == state)
            return names[i].name;
        if (names[i].state == (state & JOB_STATE_BASE))
            name = names[i].name;
    }
    return name;
}

/* tres is like "1=4,2=8000,4=2". */
static int64_t count_cpus(const char *tres)
{
    g_auto(GStrv) items = g_strsplit(tres ? tres : "", ",", 0);

    for (char **item = items; *item; item++)
        if (g_str_has_prefix(*item, TRES_CPUS))
            return g_ascii_strtoll(*item + strlen(TRES_CPUS), NULL, 10);
    return 0;
}

/* What jobs and steps have alike, under different types. */
struct course {
    char *name;
    uint32_t state;
    uint32_t cancelled_by;
    uint32_t status;
    time_t start;
    time_t end;
    uint32_t suspended;
    const char *tres;
    uint32_t node_count;
    char *nodes;
};

static Query__Details describe(const struct course *course)
{
    Query__Details details = QUERY__DETAILS__INIT;
    const bool exited = course->end != 0 && course->status != NO_VAL;
    const int status = (int)course->status;
    const int64_t cpus = count_cpus(course->tres);

    details.name = course->name;
    details.state = state_name(course->state);
    details.node_list = course->nodes;
    SET(&details, cancelled_by,
        (course->state & JOB_STATE_BASE) == JOB_CANCELLED && course->cancelled_by != INFINITE,
        course->cancelled_by);
    SET(&details, exit_code, exited, WIFEXITED(status) ? WEXITSTATUS(status) : 0);
    SET(&details, exit_signal, exited, WIFSIGNALED(status) ? WTERMSIG(status) : 0);
    SET(&details, start_time, course->start != 0 && course->start != NO_VAL, course->start);
    SET(&details, end_time, course->end != 0, course->end);
    /* Until the end, this can be the time at which a suspension began. */
    SET(&details, suspended, course->end != 0, course->end != 0 ? course->suspended : 0);
    SET(&details, alloc_cpus, cpus > 0, cpus);
    SET(&details, alloc_nodes, course->node_count > 0, course->node_count);
    return details;
}

static void convert_steps(const slurmdb_job_rec_t *job, struct slurm_job *row)
{
    const slurmdb_step_rec_t *step;

    row->steps = g_new(struct slurm_step, job->steps ? (size_t)slurm_list_count(job->steps) : 0);
    FOR_EACH (step, job->steps) {
        const struct course course = {
            step->stepname, step->state, step->requid,    (uint32_t)step->exitcode,
            step->start,    step->end,   step->suspended, step->tres_alloc_str,
            step->nnodes,   step->nodes,
        };
        row->steps[row->step_count++] =
            (struct slurm_step){step->step_id.step_id, describe(&course)};
        /* Until a step's end arrives, with its usage, slurmdbd gives it that of its job. */
        const char *const usage = step->stats.tres_usage_in_tot;
        if (step->end == job->end && step->state == job->state && (!usage || !*usage))
            row->steps_guessed = true;
    }
}

struct slurm_job convert_job(const slurmdb_job_rec_t *job, char *qos)
{
    const struct course course = {
        job->jobname, job->state,     job->requid,         job->exitcode,    job->start,
        job->end,     job->suspended, job->tres_alloc_str, job->alloc_nodes, job->nodes,
    };
    struct slurm_job row = {
        .raw_id = job->jobid,
        .uid = job->uid,
        /* slurmdbd makes one when it hears of a step before it hears of the job. */
        .placeholder = !job->partition || !*job->partition,
        .details = describe(&course),
        .state = job->state,
        .admin_comment = job->admin_comment,
        .system_comment = job->system_comment,
    };
    const bool in_array = job->array_job_id != 0 && job->array_task_id != NO_VAL;
    const bool in_het = job->het_job_id != 0 && job->het_job_offset != NO_VAL;

    if (row.placeholder)
        row.details.name = NULL;
    else
        row.details.partition_name = job->partition;
    row.details.user_name = job->user;
    row.details.account = job->account;
    row.details.qos = qos;
    row.details.wckey = job->wckey;
    SET(&row.details, gid, !row.placeholder, job->gid);
    SET(&row.details, submit_time, true, job->submit);
    SET(&row.details, eligible_time, job->eligible != 0, job->eligible);
    SET(&row.details, array_id, in_array, job->array_job_id);
    SET(&row.details, array_task, in_array, job->array_task_id);
    SET(&row.details, het_id, in_het, job->het_job_id);
    SET(&row.details, het_offset, in_het, job->het_job_offset);
    convert_steps(job, &row);
    return row;
}
