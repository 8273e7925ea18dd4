# Turns the runs of bench/policies into Markdown tables. The arguments are the scenarios.

def mean: add / length;

def two_decimals: (. * 100 | round) as $n | "\($n / 100 | floor).\("0\($n % 100)"[-2:])";

# Student's t at 97.5%. Beyond the table, the first terms of its series in 1/degrees.
def student($degrees):
  [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262][$degrees - 1]
  // 1.96 + 2.372 / $degrees + 2.823 / ($degrees * $degrees);

def with_interval:
  mean as $mean
  | ($mean | two_decimals)
    + if length < 2 then "" else
        (map(. - $mean | . * .) | add / (length - 1) / length | sqrt) as $error
        | " ± \($error * student(length - 1) | two_decimals)"
      end;

def line: "| \(join(" | ")) |";

def table($title; rows):
  [rows] | select(length > 0)
  | ([$title] + $ARGS.positional | line), (["---"] + ($ARGS.positional | map("--:")) | line),
    (.[] | line), "";

. as $cells
| (reduce .[].row as $row ([]; if index([$row]) then . else . + [$row] end)) as $rows
| def runs($row; $scenario): 
    [$cells[] | select(.row == $row and .scenario == $scenario).output.runs[]] | select(length > 0);
  def misses($row; $scenario): runs($row; $scenario) | map(.miss_rate) | mean;
  def row($title; cell): [$title] + [$ARGS.positional[] | first(cell) // ""];
  def ratio($row; $title; $others):
    select(($rows | index([$row])) and ($others | length > 0) and ($others - $rows == []))
    | row("\($row) ÷ \($title)"; . as $scenario
        | misses($row; $scenario) / ([misses($others[]; $scenario)] | min | select(. > 0))
        | two_decimals);

  table("Missed, %";
    $rows[] as $row | row($row; runs($row; .) | map(100 * .miss_rate) | with_interval)),
  table("Expired, %";
    $rows[] | select(. == "smart" or . == "q-lambda" or . == "least-outstanding/static") as $row
    | row($row; runs($row; .) | map(100 * .expired / .jobs) | with_interval)),
  table("Ratio of misses";
    ("smart", "q-lambda") as $learner
    | ratio($learner; "best heuristic"; $rows | map(select(test("/(static|none)$")))),
      (("peak-ewma/urgent", "estimate/urgent") as $other | ratio($learner; $other; [$other])),
      ((" plain", " reserved") as $variant | "estimate/urgent\($variant)" as $other
        | ratio($learner + $variant; $other; [$other])))
