// Jobs that come after each other, and what `retry` runs again.
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using Pipelines = LiveGrid;

TEST_F(Pipelines, AGuestSplitsSortsCompressesAndMergesAndARetryRunsOnlyWhatFailed) {
  EXPECT_EQ(run(R"sh(
    export LC_ALL=C
    grid_with_guest <<<$'[resource.r]\ncount = 2\ncores = 2'
    top=$PWD; mkdir laptop; cd laptop
    seq 60000 | shuf >words; seq 1 3 900000 | sort >reference
    ran="echo \$GRIDQ_JOB.\$GRIDQ_TASK >>$top/ran"
    touch "$top/broken-02"
    parts=(--each part=00-03)
    split=$(guest submit --input words --output 'part-*' -- sh -c "$ran; split -d -n l/4 words part-")
    sort=$(guest submit --after "$split" "${parts[@]}" --input 'part-{part}' --input reference \
      --output 'sorted/{part}' -- sh -ec "$ran; test ! -e $top/broken-\$part
      sort part-\$part | comm -12 - reference >sorted/\$part")
    zip=$(guest submit --after-each "$sort" "${parts[@]}" --input 'sorted/{part}' \
      --output 'zipped/{part}.gz' -- sh -c "$ran; gzip <sorted/\$part >zipped/\$part.gz")
    merge=$(guest submit --after "$zip" --deadline 10min --input zipped --output merged -- \
      sh -c "$ran; gunzip zipped/*; sort -m zipped/* >merged")
    code guest wait all | tail -n 1
    field "$zip" state; field "$zip" error; field "$merge" error

    rm "$top/broken-02" "$top/ran"
    guest retry --wait "$sort" 2>said; grep 'runs again' said
    xargs <"$top/ran"
    sort words | comm -12 - reference | cmp - merged
    code guest retry all
  )sh"),
            R"([1]
completed completed cancelled completed
null null task 2.3 did not succeed null
job 3 did not succeed
5
Job 3 comes after that, and runs again as job 6.
Job 4 comes after that, and runs again as job 7.
5.3 6.3 7.0
No task there has failed, expired or been cancelled.
[0]
)");
}

TEST_F(Pipelines, ATaskStartsWhenItsOwnHasSucceededAlsoAfterTheBrokerRestarts) {
  EXPECT_EQ(run(R"sh(
    grid <<<$'[resource.r]\ncores = 4'
    gridq submit --array 1-3 -- sh -c 'until [ -e go-{} ]; do sleep 0.02; done; [ {} != 3 ]'
    gridq submit --array 1-3 --after-each 1 -- true
    gridq submit --after-any 2 -- true
    touch go-2; await is 2 'waiting completed waiting'
    gridq why 2.1 | grep -o 'it comes after.*'
    broker=$(agent main pid); kill -KILL "$broker"; await gone "$broker"
    gridq up grid.toml --detach 2>/dev/null
    touch go-3; await is 2 'waiting completed cancelled'
    field 3 state
    touch go-1; gridq wait 3 2>/dev/null
    field 2 state
  )sh"),
            R"(1
2
3
it comes after task 1.1, which has not ended
waiting
completed completed cancelled
)");
}

TEST_F(Pipelines, ARetryWhileOtherPartsRunWaitsForThemAndLeavesWhatTheUserCancelled) {
  EXPECT_EQ(run(R"sh(
    grid <<<$'[resource.r]\ncores = 4'
    gridq submit --array 1-2 -- sh -c '[ {} = 2 ] || exec test -e mended
      until [ -e go ]; do sleep 0.02; done; touch slow' >/dev/null
    gridq submit --after 1 -- test -e slow >/dev/null
    gridq submit --after 1 -- true >/dev/null; gridq cancel 3 2>/dev/null >&2
    await is 1 'failed running'
    touch mended; gridq retry 1 2>&1
    await is 4 completed; field 5 state
    gridq retry 2 2>&1
    touch go; gridq wait 5 2>&1
    gridq jobs all --json | jq -c 'map(.job) | unique'
  )sh"),
            R"(Job 2 comes after that, and runs again as job 5.
4
waiting
Job 2 has been retried already, as job 5.
5
1 completed
[1,2,3,4,5]
)");
}

TEST_F(Pipelines, ArraysThatCannotBePairedAreRefusedAndNothingIsStored) {
  EXPECT_EQ(run(R"sh(
    gridq submit --array 1-3 -- true
    code gridq submit --array 1-4 --after-each 1 -- true
    code gridq submit --array 0-2 --after-each 1 -- true
    code gridq submit --after-each 1.2 -- true
    gridq submit -- true
  )sh"),
            R"(1
gridq: --after-each: job 1 has 3 tasks and this one has 4, so they cannot be paired; give both the same tasks, or use --after
[2]
gridq: --after-each: job 1 has no task 0; number the tasks of both alike
[2]
gridq: --after-each: name a whole job, such as 1
[2]
2
)");
}

}  // namespace
}  // namespace gridq::testing
