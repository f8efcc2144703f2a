/* The free host memory under ulimit, and under cgroups that are made up in a folder. */
#include <stdlib.h>
#include <sys/resource.h>

#include "core/quota.h"
#include "support/program/cli.h"

enum { MEGABYTE = 1 << 20 };

/* ---- ulimit ---- */

typedef struct saved_limit {
    int resource;
    struct rlimit limit;
} saved_limit;

static void restore(void *data)
{
    const saved_limit *saved = data;
    setrlimit(saved->resource, &saved->limit);
}

/* Leaves so much room until the end of the case, and gives the limit. */
static size_t confine(int resource, const char *usage_key, size_t room)
{
    saved_limit *saved = scratch_memory(sizeof *saved);
    saved->resource = resource;
    assert_int_equal(getrlimit(resource, &saved->limit), 0);
    scratch_defer(restore, saved);
    const char *usage = must_run("sed -n 's/^%s//p' /proc/$PPID/status", usage_key);
    const struct rlimit limit = {strtoull(usage, NULL, 10) * 1024 + room, saved->limit.rlim_max};
    assert_int_equal(setrlimit(resource, &limit), 0);
    return limit.rlim_cur;
}

/* What is said to be free can be taken, and a product that is worth threads still runs. */
static void check_ulimit(int resource, const char *usage_key)
{
    enum { ROOM = 200 * MEGABYTE, ORDER = 500 };
    if (SANITIZER_FLAGS[0] != '\0')
        skip();
    assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_HOST)));
    const FLAG_Obj A = random_object(FLAG_DOUBLE, ORDER, ORDER);
    const FLAG_Obj C = scratch_object(FLAG_DOUBLE, ORDER, ORDER);
    const size_t limit = confine(resource, usage_key, ROOM);
    size_t available = 0, total = 0;
    assert_success(FLAG_Get_memory(&available, &total));
    assert_that(total <= limit && ROOM / 2 < available && available < ROOM);

    FLAG_Obj refused;
    const FLAG_Dim fitting = (FLAG_Dim)(available / sizeof(float));
    assert_error(FLAG_Obj_create(FLAG_FLOAT, fitting + MEGABYTE, 1, &refused), FLAG_ERROR_MEMORY,
                 "are free");
    scratch_object(FLAG_FLOAT, fitting - MEGABYTE / 4, 1);
    assert_success(FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_TRANSPOSE, FLAG_ONE, A, A, FLAG_ZERO, C));
    assert_success(FLAG_Get_memory(&available, NULL));
    assert_that(available < ROOM / 20);
}

TEST(a_limit_on_the_address_space_counts)
{
    check_ulimit(RLIMIT_AS, "VmSize:");
}

TEST(a_limit_on_data_counts)
{
    check_ulimit(RLIMIT_DATA, "VmData:");
}

/* ---- cgroups ---- */

static void make_process(const char *groups, const char *root, const char *file_system)
{
    scratch_file("cgroup", groups);
    scratch_file("mountinfo",
                 scratch_text("21 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                              "30 21 0:25 / %s rw - cgroup cgroup rw,cpu,cpuacct\n"
                              "31 21 0:26 %s %s rw shared:9 - %s\n",
                              scratch_path("cpu"), root, scratch_path("fs"), file_system));
    cli(0, "mkdir -p fs/job/step cpu && echo 1 >cpu/memory.limit_in_bytes");
}

static void assert_quota(size_t total, size_t available)
{
    const flag_quota quota = flag_cgroup_quota(scratch_path(""));
    assert_int_equal(quota.total, total);
    assert_int_equal(quota.available, available);
}

TEST(the_tightest_of_nested_groups_counts)
{
    assert_quota(SIZE_MAX, SIZE_MAX);
    make_process("0::/job/step\n", "/", "cgroup2 cgroup2 rw,nsdelegate");
    scratch_file("fs/job/step/memory.max", "max\n");
    scratch_file("fs/job/step/memory.current", "1000\n");
    assert_quota(SIZE_MAX, SIZE_MAX);

    scratch_file("fs/job/memory.max", "9000\n");
    scratch_file("fs/job/memory.current", "8000\n");
    scratch_file("fs/job/memory.stat",
                 "file 2900\nshmem 400\ninactive_file 2000\nactive_file 500\n");
    assert_quota(9000, 3500);
    scratch_file("fs/job/step/memory.max", "5000\n");
    assert_quota(5000, 3500);
    scratch_file("fs/job/step/memory.current", "5001\n");
    assert_quota(5000, 0);
}

TEST(a_container_sees_its_own_group_as_the_root)
{
    make_process("0::/\n", "/", "cgroup2 cgroup2 rw");
    scratch_file("fs/memory.max", "7000\n");
    scratch_file("fs/memory.current", "100\n");
    assert_quota(7000, 6900);
}

TEST(groups_of_version_1_count_too)
{
    make_process("5:cpu,cpuacct:/\n4:blkio,memory:/box/job\n0::/\n", "/box",
                 "cgroup cgroup rw,blkio,memory");
    scratch_file("fs/memory.limit_in_bytes", "9223372036854771712\n");
    assert_quota(SIZE_MAX, SIZE_MAX);

    scratch_file("fs/job/memory.limit_in_bytes", "6000\n");
    scratch_file("fs/job/memory.usage_in_bytes", "4000\n");
    scratch_file("fs/job/memory.stat",
                 "inactive_file 1\ntotal_inactive_file 700\ntotal_active_file 300\n");
    assert_quota(6000, 3000);
    scratch_file("fs/memory.stat", "hierarchical_memory_limit 5500\n");
    assert_quota(5500, 3000);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_limit_on_the_address_space_counts),
        library_test(a_limit_on_data_counts),
        library_test(the_tightest_of_nested_groups_counts),
        library_test(a_container_sees_its_own_group_as_the_root),
        library_test(groups_of_version_1_count_too),
    };
    return RUN_TESTS(tests, argc, argv);
}
