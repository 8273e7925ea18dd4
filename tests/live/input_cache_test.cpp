// What a resource is sent, and what it has already.
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

class CachingInputs : public LiveGrid {
 protected:
  /// The resource `r` is as if on another machine. `sent` prints how many whole megabytes it has
  /// been sent since it was last asked.
  std::string run_apart(const std::string& keys, const std::string& script) const {
    return run("keys='" + keys + R"sh('
      port=$(free_port)
      grid < <(printf '%s\n' "address = \"127.0.0.1:$port\"" '[resource.r]' 'cores = 3' "$keys" \
        '[[link]]' 'between = ["main", "r"]' 'bandwidth = "10GB/s"')
      await agent_is r up
      received() { ss -Htin "dport = :$port" | grep -o 'bytes_received:[0-9]*' | cut -d : -f 2; }
      before=0
      sent() { local now; now=$(received); echo $(((now - before) / 1000000)); before=$now; }
      cache=state/agents/r/cache
      )sh" + script);
  }
};

TEST_F(CachingInputs, ContentIsSentOnceAcrossTasksJobsNamesAndRestarts) {
  EXPECT_EQ(run_apart("", R"sh(
    mkdir data; head -c 4000000 /dev/urandom >data/big; chmod 750 data/big; touch -d 2001-02-03 data/big data
    sum=$(cksum <data/big)
    gridq run --array 1-12 --input data -- sh -c 'echo $(cksum <data/big) $(stat -c %a.%.10y data/big) $(stat -c %.10y data)' |
      sed "s/$sum/same/" | uniq -c | xargs
    sent
    cp data/big copy; gridq run --input copy -- cksum copy | grep -c "$sum"; sent
    gridq down 2>/dev/null; gridq up grid.toml --detach 2>/dev/null; before=0
    gridq run --input copy -- cksum copy | grep -c "$sum"; sent
    printf x | dd of=copy conv=notrunc status=none seek=5; printf y | dd of=copy conv=notrunc status=none
    gridq run --input copy -- cat copy | cmp - copy; sent
  )sh"),
            R"(12 same 750.2001-02-03 2001-02-03
4
1
0
1
0
4
)");
}

TEST_F(CachingInputs, ATaskCannotSpoilWhatOthersGet) {
  EXPECT_EQ(run_apart("", R"sh(
    head -c 2000000 /dev/zero >big
    spoil='cmp -n 2000000 big /dev/zero; touch -r big then; echo x | dd of=big conv=notrunc status=none; touch -r then big'
    gridq run --array 1-9 --input big -- sh -ec "$spoil"; sent
    gridq run --input big -- sh -c "chmod u+w $PWD/$cache/*; for f in $PWD/$cache/*; do echo x 1<>\$f; done"
    gridq run --input big -- cmp -n 2000000 big /dev/zero; sent
    rm -r "$cache"; gridq run --input big -- cmp -n 2000000 big /dev/zero; sent
    field last attempts
  )sh"),
            R"(2
2
2
1
)");
}

TEST_F(CachingInputs, TheFileUsedLongestAgoGoesAtTheLimitAndOutputsAreKeptToo) {
  EXPECT_EQ(run_apart(R"(cache = "5MB")", R"sh(
    for name in a b c; do head -c 2000000 /dev/urandom >$name; done; head -c 6000000 /dev/urandom >huge
    for name in a b a c a b huge huge; do gridq run --input $name -- cat $name | cmp - $name; sent; done | xargs
    is_within_limit() { (($(cat "$cache"/* | wc -c) <= 5000000)); }
    await is_within_limit
    before=$(received)
    gridq run --output made -- sh -c 'head -c 3000000 /dev/urandom >made'
    gridq run --input made -- cat made | cmp - made; sent
  )sh"),
            R"(2 2 0 2 0 2 6 6
0
)");
}

TEST_F(CachingInputs, OnOneMachineNoLargeFileGoesThroughTheSocket) {
  EXPECT_EQ(run(R"sh(
    port=$(free_port)
    grid <<<"address = \"127.0.0.1:$port\""$'\n[resource.r]\ncache = "0B"'
    head -c 8000000 /dev/urandom >in; touch -d 2001-02-03 in
    gridq run --input in --output out -- cp -p in out
    cmp in out; stat -c %.10y out
    ss -Htin "dport = :$port" | grep -oE 'bytes_(sent|received):[0-9]+' | awk -F : '{ print ($2 < 1000000) }'
  )sh"),
            R"(2001-02-03
1
1
)");
}

TEST_F(CachingInputs, OutputsMayBeGlobs) {
  EXPECT_EQ(run(R"sh(
    gridq run --output 'r?n/*.txt' --output 'a[1]' --output 'b[0-9]' -- \
      sh -c 'mkdir run; touch run/x.txt "run/y z.txt" run/x.log run/.hidden.txt "a[1]" a1 b7'
    find run a* b* -type f | sort
    code gridq run --output '*.png' -- true
  )sh"),
            R"(a[1]
b7
run/x.txt
run/y z.txt
gridq: job 2 failed: the output *.png matches nothing
[125]
)");
}

}  // namespace
}  // namespace gridq::testing
