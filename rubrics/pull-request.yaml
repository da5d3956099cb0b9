# A pull request, in the words of Hive Commons' `review_verdict`, so that the result can be
# written back into its records.
# To adapt it: reviewer rubric pull-request > mine.yaml
name: pull-request
version: 1
instructions: |
  Review the change as its maintainer would. Go down the verdicts from the first, and choose
  the first one that applies.
criteria:
  - id: verdict
    question: What is your verdict on this pull request?
    type: scale
    tolerance: 0               # neighbouring verdicts lead to different actions, so any split is a dispute
    options:                   # worst first
      - id: reject
        label: Reject
        help: Close it. It is harmful, not wanted, or wrong in its whole approach.
      - id: changes_requested
        label: Changes requested
        help: You can name a fault that must be mended before it merges.
      - id: requires_human
        label: Requires human
        help: You see no such fault, but an owner must decide on its design, security or policy.
      - id: comment
        label: Comment
        help: It can merge. You have remarks that the author may ignore.
      - id: approve
        label: Approve
        help: It can merge, and you have nothing to add.
