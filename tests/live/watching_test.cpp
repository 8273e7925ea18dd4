// Forecasts, show, searches and events, as a user types them.
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Watching : public LiveGrid {};

TEST_F(Watching, ASubmissionSaysWhenItShouldEndAndADryRunStoresNothing) {
  run(R"sh(grid <<<$'[resource.n]\ncores = 2')sh");
  EXPECT_THAT(run("gridq submit --array 1-2 -- sleep 0.3 2>&1; gridq wait -q"),
              HasSubstr("no history"));
  EXPECT_THAT(run("gridq submit --dry-run --array 1-4000 --deadline 1min -- sleep 0.3"),
              AllOf(HasSubstr("It should end in about "), HasSubstr("is at risk"),
                    HasSubstr(" more cores would meet it")));
  EXPECT_EQ(
      run(R"sh(gridq submit --dry-run --json --deadline 1h -- sleep 0.3 | jq -c '[.job, .at_risk, .forecast]'
                     gridq submit --json --array 1-4000 --deadline 1min -- sleep 0.3 |
                       jq -c '[.job, .tasks, .at_risk, .expected_end > now + 500, .earliest_end <= .expected_end]'
                     gridq jobs 2.4000 --json | jq -c '.[0] | [.at_risk, .expected_end > now + 500]'
                     gridq jobs 1 --json | jq -c '.[0] | [.at_risk, .expected_end]'
                     gridq jobs --state at-risk | grep -c 'at risk'
                     gridq why 2 | grep -c 'should end')sh"),
      "[null,false,\"learned\"]\n[2,4000,true,true,true]\n[true,true]\n[false,null]\n1\n1\n");
}

TEST_F(Watching, AnOpenJobPastItsDeadlineIsLateAndStatusShowsWhatIsInUse) {
  EXPECT_EQ(run(R"sh(grid <<<$'[resource.n]\ncores = 4\nmemory = "8GB"\ngpus = 2'
                     gridq submit -q --deadline 10ms --cpus 3 --memory 1GB --gpus 1 -- sleep 600
                     late() { [[ $(field 1 late) == true ]]; }; await late; await is 1 running
                     gridq why 1 | grep -c overdue
                     gridq jobs --state late | grep -c 'running late'
                     agent n 'cores_used + 0'; agent n memory_used; agent n 'gpus_used + 0')sh"),
            "1\n1\n1\n3\n1000000000\n1\n");
}

TEST_F(Watching, ShowHasTheLineAndEveryAttemptWithItsLogAfterARestart) {
  const std::string summary = run(R"sh(grid <<<'[resource.n]'
      printf 'good\nbad one\n' >lines
      code gridq submit --wait --retries 2 --each-line lines -- \
        sh -c '[ "$0" = good ] || { echo >>tries; echo "try $(wc -l <tries)" >&2; exit 3; }' {})sh");
  EXPECT_THAT(summary, HasSubstr("1.2 (bad one) failed on n: exit code 3\n    try 3\n"));
  EXPECT_EQ(run(R"sh(gridq down 2>/dev/null; gridq up --detach 2>/dev/null
                     gridq show 1 --json | jq -c --arg here "$PWD" '[.id, .line, .command[-1], .cwd == $here],
                       (.attempts[] | [.attempt, .resource, .exit_code, .started <= .ended, .run_time > 0])'
                     for n in 1 2 3; do gridq logs 1.2 --attempt $n 2>&1; done
                     code gridq logs 1.2 --attempt 4
                     gridq wait 1 --json | jq -c '[.completed, .failed, .failures[0].line]'
                     code gridq wait 1 --quiet)sh"),
            R"(["1.2","bad one","bad one",true]
[1,"n",3,true,true]
[2,"n",3,true,true]
[3,"n",3,true,true]
try 1
try 2
try 3
gridq: --attempt: 1.2 has had 3 attempts
[2]
[1,1,"bad one"]
[1]
)");
}

TEST_F(Watching, OnlyItsOwnerSeesTheValuesOfAnEnvironmentEvenInARetry) {
  run(R"sh(grid <<<"address = \"localhost:$(free_port)\""$'\n[resource.n]'
           gridq invite ann --role client --out ann.access; gridq join --dir state-ann ann.access
           code gridq submit --wait --env KEY=hunter2 -- false
           gridq retry --dir state-ann --all-users 1)sh");
  EXPECT_THAT(run("gridq show 1"), HasSubstr("KEY=hunter2"));
  EXPECT_THAT(run("gridq show --dir state-ann 1 2; gridq show --dir state-ann 1 2 --json"),
              AllOf(HasSubstr(R"("KEY": null)"), Not(HasSubstr("hunter2"))));
}

TEST_F(Watching, JobsAreFoundByStateNameResourceAndTimeAndComeInPages) {
  run(R"sh(grid <<<$'[resource.a]\n[resource.b]'
           gridq submit --name train-1 --require @a -- true
           gridq jobs --state failed
           gridq submit --name train-2 --require @b --array 1-5 -- test {} != 4
           gridq submit --name train --require nothing -- true
           gridq submit --name other --require @b -- true
           code gridq wait 1,2,4)sh");
  const std::string searches =
      R"sh(ids() { gridq jobs --json "$@" 2>/dev/null | jq -r 'map(.id) | join(" ")'; }
      ids --state failed; ids --state stuck; ids --state waiting,failed; ids --name train
      ids --name 'train-*' --state completed; ids --resource a; ids --user nobody
      ids --since 1h --limit 2; ids --limit 3 --page 2; ids --until 1h; ids 1 4 --limit 1 --page 2)sh";
  const std::string found = "2.4\n3\n2.4 3\n3\n1 2.1 2.2 2.3 2.5\n1\n\n3 4\n1\n\n1\n";
  EXPECT_EQ(run(searches), found);
  run("gridq down; gridq up --detach; await agent_is a up; await agent_is b up");
  EXPECT_EQ(run(searches), found);
  EXPECT_THAT(
      run("code gridq jobs --state faild; code gridq jobs --since soon; code gridq jobs --limit 1"),
      AllOf(HasSubstr(R"(did you mean "failed"?)"), HasSubstr(R"("soon" is no time)"),
            HasSubstr("1 of 4 jobs; --page 2")));
}

TEST_F(Watching, EventsResumeAfterAGapAndARestartWithNoneLostOrRepeated) {
  EXPECT_EQ(run(R"sh(grid <<<'[resource.n]'
                     gridq events --cursor seen >events &
                     await test -s seen
                     gridq run --name first -- true
                     caught_up() { [[ $(jq 'select(.event == "job_ended").seq' events) == $(cat seen) ]]; }
                     await caught_up; kill $!
                     code gridq run --name second --retries 1 -- false >/dev/null
                     gridq down 2>/dev/null; gridq up --detach 2>/dev/null
                     gridq events --cursor seen --no-follow >>events
                     gridq events --cursor seen --no-follow >>events
                     jq -r '[.seq, .name, .event, .state] | join(" ")' events
                     gridq events --after 500 --no-follow | jq -r .event)sh"),
            R"(1 first submitted waiting
2 first started running
3 first task_ended completed
4 first job_ended completed
5 second submitted waiting
6 second started running
7 second requeued waiting
8 second started running
9 second task_ended failed
10 second job_ended failed
gap
)");
}

TEST_F(Watching, AFollowerHearsOfADeadlineAtRiskAndOfALostResource) {
  EXPECT_EQ(run(R"sh(grid <<<'[resource.n]'
                     gridq events --after 0 >events &
                     gridq submit -q --deadline 1h --require nothing -- true
                     await grep at_risk events
                     kill "$(agent n pid)"; await grep resource_down events; kill $!
                     jq -r 'select(.event != "resource_up") | .event' events)sh"),
            "1\nsubmitted\nat_risk\nresource_down\n");
}

}  // namespace
}  // namespace gridq::testing
