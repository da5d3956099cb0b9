# Two runs of one task, side by side. For studies made with --pairs.
# Keep the ids a, tie and b: they are how a preference is recognised.
# To adapt it: reviewer rubric preference > mine.yaml
name: preference
version: 2
instructions: |
  Read the task, then both runs. Prefer the one that does what was asked. If both do, or
  neither does, prefer the one that leaves you less to mend. Length and polish earn nothing by
  themselves, and which run is called A is a matter of chance.
criteria:
  - id: preference
    question: Which run is better?
    type: choice
    options:
      - id: a
        label: A is better
        help: On balance, A does better at something that matters.
      - id: tie
        label: Tie
        help: Equally good or bad, or they differ only in taste.
      - id: b
        label: B is better
        help: On balance, B does better at something that matters.
