/* CPU quotas, read from mock cgroup trees. */
#include "folder.h"
#include "os/posix/proc.h"

FOLDER_SUITE(quota);

static void mock_proc(const char *groups, const char *mounts)
{
    put_file("proc/self/cgroup", groups);
    put_file("proc/self/mountinfo", mounts);
}

static unsigned of_16_cores(void) { return pith_within_cpu_quota(".", 16); }

Test(quota, a_system_without_cgroups_has_no_quota) { cr_expect_eq(of_16_cores(), 16); }

Test(quota, version_2_takes_the_tightest_of_a_group_and_its_parents)
{
    mock_proc("0::/a/b\n", "30 24 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n");
    put_file("sys/fs/cgroup/a/b/cpu.max", "max 100000\n");
    put_file("sys/fs/cgroup/other/cpu.max", "100000 100000\n");
    cr_expect_eq(of_16_cores(), 16);
    put_file("sys/fs/cgroup/a/cpu.max", "350000 100000\n");
    cr_expect_eq(of_16_cores(), 3);
    cr_expect_eq(pith_within_cpu_quota(".", 2), 2);
    put_file("sys/fs/cgroup/a/b/cpu.max", "5000 10000\n");
    cr_expect_eq(of_16_cores(), 1);
}

Test(quota, version_1_is_read_beside_an_empty_version_2)
{
    mock_proc("5:cpuset:/x\n4:cpu,cpuacct:/a/b\n0::/a/b\n",
              "37 36 0:33 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"
              "38 36 0:34 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
              "39 36 0:35 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n");
    put_file("sys/fs/cgroup/cpu,cpuacct/a/b/cpu.cfs_quota_us", "-1\n");
    put_file("sys/fs/cgroup/cpu,cpuacct/a/b/cpu.cfs_period_us", "100000\n");
    put_file("sys/fs/cgroup/cpu,cpuacct/x/cpu.cfs_quota_us", "100000\n");
    put_file("sys/fs/cgroup/cpu,cpuacct/x/cpu.cfs_period_us", "100000\n");
    cr_expect_eq(of_16_cores(), 16);
    put_file("sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_quota_us", "200000\n");
    put_file("sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_period_us", "50000\n");
    cr_expect_eq(of_16_cores(), 4);
}

/* A container sees the host's name for its group, and only its own part of the tree. */
Test(quota, a_containers_group_is_the_top_of_its_mount)
{
    mock_proc("3:cpuacct,cpu:/docker/c\\x2d1/job\n",
              "38 36 0:34 /docker/c\\134x2d1 /my\\040cpu ro - cgroup cgroup rw,cpuacct,cpu\n");
    put_file("my cpu/cpu.cfs_quota_us", "600000\n");
    put_file("my cpu/cpu.cfs_period_us", "100000\n");
    cr_expect_eq(of_16_cores(), 6);
    put_file("my cpu/job/cpu.cfs_quota_us", "200000\n");
    put_file("my cpu/job/cpu.cfs_period_us", "100000\n");
    cr_expect_eq(of_16_cores(), 2);
}

Test(quota, lines_that_make_no_sense_are_passed_over)
{
    mock_proc("\n7\n0:\n0::/\n", "\n - \n1 2 - cgroup2\n1 2 3 / /c rw - cgroup2 none rw\n");
    put_file("c/cpu.max", "100000 0\n");
    cr_expect_eq(of_16_cores(), 16);
    put_file("c/cpu.max", "500000 100000");
    cr_expect_eq(of_16_cores(), 5);
}
