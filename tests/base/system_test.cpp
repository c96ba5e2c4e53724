#include <gtest/gtest.h>

#include <thread>

#include "base/system/cgroup.h"
#include "base/system/parallel.h"
#include "base/system/scratch.h"
#include "base/text/posix_path.h"

namespace truewheel {
namespace {

CgroupLimits limits_of(const std::map<std::string, std::string>& files, std::string_view membership) {
  const ScratchFolder mount;
  for (const auto& [name, text] : files) {
    make_folders(folder_of(join_path(mount.path(), name)));
    write_file(join_path(mount.path(), name), text);
  }
  return read_cgroup_limits(mount.path(), membership);
}

TEST(Cgroup, TheTightestAncestorWins) {
  const CgroupLimits limits = limits_of({{"pod/cpu.max", "250000 100000\n"},
                                         {"pod/memory.max", "max\n"},
                                         {"pod/job/cpu.max", "max 100000\n"},
                                         {"pod/job/memory.max", "1048576\n"}},
                                        "0::/pod/job\n");
  EXPECT_EQ(limits.cores, 3);
  EXPECT_EQ(limits.memory, 1048576);
}

TEST(Cgroup, VersionOneIsReadAtAContainersOwnRoot) {
  const CgroupLimits limits = limits_of({{"cpu,cpuacct/cpu.cfs_quota_us", "100000\n"},
                                         {"cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
                                         {"memory/memory.limit_in_bytes", "4096\n"}},
                                        "4:cpu,cpuacct:/docker/abc\n3:memory:/docker/abc\n");
  EXPECT_EQ(limits.cores, 1);
  EXPECT_EQ(limits.memory, 4096);
}

TEST(Parallel, NestedLoopsRunEachTaskOnceAndReportTheFirstError) {
  set_job_count(4);
  std::vector<std::atomic<int>> runs(400);
  parallel_for(20, [&](size_t outer) { parallel_for(20, [&](size_t inner) { ++runs[outer * 20 + inner]; }); });
  EXPECT_EQ(std::ranges::count_if(runs, [](const std::atomic<int>& count) { return count == 1; }), 400);
  try {
    parallel_for(100, [](size_t i) {
      if (i >= 7) fail("task {}", i);
    });
    FAIL();
  } catch (const Error& error) {
    EXPECT_STREQ(error.what(), "task 7");
  }
}

TEST(Parallel, ABudgetIsNeverOverspentAndAnOversizedShareStillRuns) {
  set_job_count(4);
  Budget budget(10);
  std::atomic<uint64_t> in_use = 0;
  std::atomic<int> done = 0;
  parallel_for(60, [&](size_t i) {
    const uint64_t share = i % 10 == 0 ? 25 : 4;
    budget.spend(share, [&] {
      EXPECT_LE(in_use += share, std::max<uint64_t>(share, 10));
      std::this_thread::sleep_for(std::chrono::microseconds(200));
      in_use -= share;
      ++done;
    });
  });
  EXPECT_EQ(done, 60);
}

}  // namespace
}  // namespace truewheel
