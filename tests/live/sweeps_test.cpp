// Sweeps, scripts and stdin: the ways to say what a job's tasks are.
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using Sweeps = LiveGrid;
using Scripts = LiveGrid;

TEST_F(Sweeps, ListsMakeTheProductInArgumentsPathsAndVariables) {
  EXPECT_EQ(run(R"sh(
    gridq run --each lr=0.1,1e-3 --each seed=08-09 --env 'RUN={lr}/{seed}' --output 'out/{lr}-{seed}' \
      -- sh -c 'echo {#} "$1" "${lr}" $seed $RUN "{{seed}"; touch out/$lr-$seed' - '{lr}'
    ls out | xargs
    gridq run --each a=x --each b=7 -- sh -c 'echo {} $GRIDQ_LINE'
    gridq run --each 'x=a\,b,1\-2,2024-01,0-20:10' -- echo '{x}' | xargs
    mkdir a b; gridq run --each d=a,b --cwd '{d}' -- sh -c 'basename $PWD' | xargs
    gridq run --array 1-1 --env 'KEPT={}' -- sh -c 'echo {lr} $KEPT'
  )sh"),
            R"(1 0.1 0.1 08 0.1/08 {seed}
2 0.1 0.1 09 0.1/09 {seed}
3 1e-3 1e-3 08 1e-3/08 {seed}
4 1e-3 1e-3 09 1e-3/09 {seed}
0.1-08 0.1-09 1e-3-08 1e-3-09
1 a=x b=7
a,b 1-2 2024-01 0 10 20
a b
{lr} {}
)");
}

TEST_F(Sweeps, ATableAsASpreadsheetSavesItGivesItsCellsAsTheyAre) {
  EXPECT_EQ(run(R"sh(
    printf '\xef\xbb\xbfOur samples\r\nSample ID;PATH\r\n"a;b";$(touch pwned) {n}\r\n\r\nc;\r\n' >t.csv
    gridq run --each-row t.csv --each n=1-2 -- printf '%s|%s|%s\n' '{sample_id}' '{PATH}' '{n}'
    printf '# runs\nname\tPATH\nx y\t/nowhere\n' |
      gridq run --each-row - -- sh -c 'env | grep -e ^name= -e ^path= | sort'
    test ! -e pwned
  )sh"),
            R"(a;b|$(touch pwned) {n}|1
a;b|$(touch pwned) {n}|2
c||1
c||2
name=x y
path=/nowhere
)");
}

TEST_F(Sweeps, WhatCannotBeRunIsRefusedByNameBeforeAnythingIsStored) {
  EXPECT_EQ(
      run(R"sh(
    printf 'sample,size\na,1\n' >t.csv; printf 'sample,size\na,1\nb\n' >short.csv
    refusal() { gridq submit "$@" 2>&1 || test $? = 2; }
    refusal --each-row t.csv -- echo '{sampel}'
    refusal --each-row short.csv -- true
    refusal --each a=1-4000000000 --each b=1-3 -- true
    refusal --each-row t.csv --each Size=1 -- true
    refusal --each 'v=a;b' -- sh -c 'echo {v}'
    refusal --each a=1,2 --checkpoint state -- true
    gridq submit -- true
  )sh"),
      R"(gridq: t.csv: there is no column "sampel" for {sampel}; did you mean "sample"? (for a plain brace, write {{sampel})
gridq: short.csv:3: size: the row ends before this column; an empty cell needs its separator
gridq: --each: 4000000000 of a times 3 of b make 12000000000 tasks, and the limit for a job is 10000000; split this one
gridq: --each: the name "Size" is given twice
gridq: the shell would read the value "a;b" as code; write "$v" in place of {v}
gridq: --checkpoint: tasks 1 and 2 would share "state"; put {#} in the path
1
)");
}

TEST_F(Scripts, AScriptIsCopiedAtSubmitAndTheCommandLineOverridesItsOptions) {
  EXPECT_EQ(run(R"sh(
    printf '%s\r\n' '#!/bin/bash' '#gridq --name "first try" --cpus 9  # too many' '' \
      '#gridq --env A=script --each n=1-2 --no-pause' 'echo "$A $n $GRIDQ_CPUS $1 {n} $(ls -A)"' \
      '#gridq --retries 3' >job.sh
    gridq submit -- sh -c 'until [ -e go ]; do sleep 0.02; done'
    gridq submit --after 1 --scratch --cpus 1 --env A=flag --script job.sh -- 'x{n}' 2>&1 | grep -v forecast
    echo 'echo changed' >job.sh; touch go
    gridq wait 2 2>/dev/null; gridq logs 2.2; field 2.1 name
    gridq run --script job.sh
    echo '#gridq --cpsu 2' >bad.sh; code gridq submit --script bad.sh | grep -o -e 'bad.sh:1' -e --cpsu -e '\[2]'
  )sh"),
            R"(1
gridq: job.sh:6: this #gridq line is ignored, since it comes after the first command
2
flag 2 1 x2 {n} 
first try
changed
bad.sh:1
--cpsu
[2]
)");
}

TEST_F(Scripts, StdinIsPassedOnOnlyIfAsked) {
  EXPECT_EQ(run(R"sh(
    grid_with_guest <<<'[resource.r]'
    head -c 3000000 /dev/urandom >data
    gridq run --stdin -- cat <data | cmp - data
    cat data | guest run --stdin --scratch --array 1-2 -- sh -c 'ls -A; wc -c'
    echo 'echo piped' | gridq run --stdin -- bash
    gridq run --stdin -- wc -c </dev/null
    seq 3 | while read -r line; do gridq run -- sh -c "cat; echo $line" 2>&1; done | xargs
    echo 'echo lost' | gridq run -- bash -e 2>&1
  )sh"),
            R"(3000000
3000000
piped
0
1 2 3
gridq: bash gets an empty stdin, so it will run nothing; add --stdin to pass your script on, or use --script FILE
)");
}

}  // namespace
}  // namespace gridq::testing
