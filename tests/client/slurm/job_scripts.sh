#!/usr/bin/env bash
# Submits job scripts of the kinds that computing centres teach, each in a folder of its own beneath
# the present one, to whichever sbatch is on the PATH. Once all have ended, each folder's `states` has
# the states and exit codes of its jobs. The jobs' ids, which differ between runs, become "ID".
# shellcheck disable=SC2016 # The scripts expand their own variables.
# shellcheck source=tests/support/helpers.sh
source "$(dirname "$0")/../../support/helpers.sh"
top=$PWD

# Begins a case, whose script is on standard input.
script() {
  mkdir "$top/$1"
  cd "$top/$1"
  { echo "#!${2:-/bin/bash}"; cat; } >job.sh
}
submit() { sbatch --parsable "$@" | tee -a ids; }
has_none_open() { [[ -z $(squeue --noheader) ]]; }

script serial <<'EOF'
#SBATCH --job-name=serial    # A comment, "with a quote
#SBATCH --mail-type=END,FAIL
#SBATCH --mail-user=someone@example.invalid
#SBATCH --ntasks=1
#SBATCH --mem=10mb
#SBATCH --time=00:05:00
#SBATCH --output=serial.log
echo "$SLURM_JOB_NAME $SLURM_NTASKS $SLURM_MEM_PER_NODE $SLURM_JOB_NUM_NODES"; echo error >&2
EOF
submit job.sh

script default-output <<<'echo "$SLURM_JOB_NAME ${SLURM_NTASKS-unset} ${SLURM_ARRAY_TASK_ID-unset}"'
submit job.sh

script threads <<'EOF'
#SBATCH -N 1 -n 1 -c 2 -o out
export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK
srun -c "$SLURM_CPUS_PER_TASK" sh -c 'echo "$OMP_NUM_THREADS $SLURM_CPUS_ON_NODE $SLURM_PROCID"'
EOF
submit job.sh

script ranks <<'EOF'
#SBATCH --nodes=1 --ntasks-per-node=2 --mem-per-cpu=10M -o out
echo "$SLURM_NTASKS $SLURM_TASKS_PER_NODE $SLURM_MEM_PER_CPU"
EOF
submit job.sh

script split-streams <<'EOF'
#SBATCH -J "two words" -o %x.%j.out -e %x.%j.err
echo out; echo err >&2
EOF
submit job.sh

script array <<'EOF'
#SBATCH --array=0-4:2%2 --output=part_%A_%3a.txt
files=(zero one two three four)
echo "${files[SLURM_ARRAY_TASK_ID]} {} $1"
printenv SLURM_ARRAY_TASK_{COUNT,MIN,MAX,STEP}
EOF
submit job.sh '{} {{#}'

script array-of-lines <<'EOF'
#SBATCH -a 1,3 -o /dev/null
sed -n "${SLURM_ARRAY_TASK_ID}p" list >"line$SLURM_ARRAY_TASK_ID"
exit $((SLURM_ARRAY_TASK_ID - 1))
EOF
printf '%s\n' a b c >list
submit job.sh

script exit-code <<<$'#SBATCH -o out\nset -e; echo before; (exit 7); echo after'
submit job.sh

script killed <<<$'#SBATCH -o out\nkill -USR1 $$'
submit job.sh

script arguments <<<$'#SBATCH -o out\nprintf "<%s>" "$@"'
submit job.sh --mem 'a b' '' '$HOME'

script overridden <<'EOF'
#SBATCH -J script -o out -c 2
##SBATCH -o commented
echo "$SLURM_JOB_NAME $SLURM_CPUS_PER_TASK"
#SBATCH -o too-late
EOF
SBATCH_JOB_NAME=variable submit --cpus-per-t 1 job.sh

script exported <<<$'#SBATCH -o out --open-mode=append\necho "${OWN-unset} ${GIVEN-unset}"'
first=$(OWN=1 submit --export=ALL,GIVEN=2 job.sh)
OWN=1 submit --export=GIVEN=3 --dependency="afterany:$first" job.sh

script chain <<<$'#SBATCH -o /dev/null\necho "$1" >>order; exit "$2"'
first=$(submit job.sh first 0)
second=$(submit --dependency="afterok:$first" job.sh second 1)
submit --dependency="afterany:$second" job.sh clean-up 0
submit --dependency="afterok:$second" --kill-on-invalid-dep=yes job.sh never 0

script by-task <<<$'#SBATCH -o /dev/null -a 1-2\necho "$1" >>"order$SLURM_ARRAY_TASK_ID"'
submit -d "aftercorr:$(submit job.sh map)" job.sh reduce

script singleton <<'EOF'
#SBATCH -o /dev/null -J only -d singleton
set -e; mkdir lock; echo "$1" >>order; sleep 0.3; rmdir lock
EOF
submit job.sh 1
submit job.sh 2

script wrapped </dev/null
submit -o out --wrap 'echo "$SLURM_JOB_NAME" | tr a-z A-Z'

script from-stdin <<<$'#SBATCH -o out -i words\nsort'
printf '%s\n' b a >words
submit <job.sh

script other-folder <<<$'#SBATCH --chdir=work -o out\nbasename "$PWD"; basename "$SLURM_SUBMIT_DIR"'
mkdir work
submit job.sh

script steps <<'EOF'
#SBATCH -n 2 -o out
for part in a b; do srun -Q -n1 --exclusive --output "$part.txt" echo "$part" & done
wait
srun -n1 sh -c 'exit 4' 2>/dev/null; echo "step: $?"
EOF
submit job.sh

script python /usr/bin/python3 <<'EOF'
#SBATCH --exclusive --output=out --time=1-0
import os
print(os.environ["SLURM_CPUS_ON_NODE"])
EOF
submit job.sh

script resubmits <<'EOF'
#SBATCH -o /dev/null
echo "round $1" >>rounds
if (($1 < 2)); then sbatch job.sh $(($1 + 1)); fi
EOF
submit job.sh 1

script edited-later <<<$'#SBATCH -o out --hold --time=90\necho as submitted'
held=$(submit job.sh)
echo 'echo edited' >>job.sh
squeue --noheader --jobs "$held" --format '%T %l' >while-held
scontrol release "$held"

script cancelled <<<$'#SBATCH -o /dev/null --begin=now+1hour\ntouch ran'
later=$(submit job.sh)
squeue --noheader --jobs "$later" --format %t >while-waiting
scancel "$later"

await grep -x 'round 2' "$top/resubmits/rounds"
await has_none_open
for folder in "$top"/*/; do
  cd "$folder"
  while read -r id; do
    scontrol --oneliner show job "$id" |
      sed -E 's/.*JobState=(\S+).* ExitCode=(\S+).*/\1 \2/' | sort >>states
    for file in *[-._]"$id"[._]*; do
      [[ ! -e $file ]] || mv "$file" "${file/$id/ID}"
    done
  done <ids
  rm ids
done
